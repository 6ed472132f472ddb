// A library that takes an unloaded one's address does not lend its names to that one's coroutines.
// RUN: %clangxx -g -fPIC -shared %instrument -DNAME=first %s %shared_runtime -o first.so
// RUN: %clangxx -g -fPIC -shared %instrument -DNAME=other %s %shared_runtime -o other.so
// RUN: %clangxx -g %s -Wl,--no-as-needed %shared_runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app
// RUN: %coinstr dump --json trace \
// RUN:   | jq -r '.coroutines[] | "\(.function) \(.created_at.module // "unknown")"' | FileCheck %s
// CHECK: first() {{unknown|.*/first.so}}
// CHECK: other() {{unknown|.*/other.so}}

#include "task.h"

#include <dlfcn.h>

#ifdef NAME
static Detached NAME() {
  co_await std::suspend_always();
}

extern "C" void start() {
  NAME();
}
#else
int main() {
  const char *paths[] = {"./first.so", "./other.so"};
  for (const char *path : paths) {
    void *library = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(library, "start"))();
    dlclose(library);
  }
}
#endif
