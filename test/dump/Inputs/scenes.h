// A scene sets coroutines up and then calls die(), which leaves them as they stand.
#pragma once

#include <cstring>
#include <initializer_list>
#include <unistd.h>

[[noreturn]] inline void die() {
  _exit(0);
}

struct Scene {
  const char *name;
  void (*play)();
};

inline int play(const char *name, std::initializer_list<Scene> scenes) {
  for (const Scene &scene : scenes) {
    if (std::strcmp(scene.name, name) == 0) {
      scene.play();
      die();
    }
  }
  return 1;
}
