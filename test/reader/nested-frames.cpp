// A frame that lies inside its creator's, as an elided one does, adds no live bytes.
// RUN: %clangxx %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app > allocated
// RUN: %coinstr export --format prometheus -o - trace \
// RUN:   | awk '/^coinstr_live_frame_bytes/ { sum += $NF } END { print sum }' | diff - allocated

#include "task.h"

#include <cstdio>

struct Inner {
  struct promise_type : Detached::promise_type {
    static void *operator new(std::size_t, void *room) { return room; }
    static void operator delete(void *) {}
    Inner get_return_object() { return {}; }
  };
};

struct Outer {
  struct promise_type : Detached::promise_type {
    static void *operator new(std::size_t size) {
      std::printf("%zu\n", size);
      return ::operator new(size);
    }
    static void operator delete(void *frame) { ::operator delete(frame); }
    Outer get_return_object() { return {}; }
  };
};

static Inner inner(void *) {
  co_await std::suspend_always();
}

static Outer outer() {
  alignas(16) char room[256];
  inner(room);
  co_await std::suspend_always();
}

int main() {
  outer();
}
