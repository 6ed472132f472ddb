// lld takes the order file, and lays the functions of a build without guards out in that order.
// RUN: %clangxx -O2 %s -ffunction-sections -c -o plain.o
// RUN: for lto in -fno-lto -flto=thin; do \
// RUN:   %clangxx -O2 $lto -fuse-ld=lld -fsanitize-coverage=func,trace-pc-guard %instrument %s %runtime -o app; \
// RUN:   rm -f trace; COINSTR_OPTIONS=output=trace ./app; \
// RUN:   %coinstr order trace > order; \
// RUN:   FileCheck %s --match-full-lines < order; \
// RUN:   %clangxx plain.o -fuse-ld=lld -Wl,--symbol-ordering-file=order,--fatal-warnings -o ordered; \
// RUN:   llvm-nm -n -j ordered | grep -Fx -f order | diff - order; \
// RUN: done

// A second run adds what is new in it.
// RUN: COINSTR_OPTIONS=output=more ./app more
// RUN: %coinstr order -o both trace more
// RUN: (cat order; echo _Z4rarev) | diff - both

// CHECK:      main
// CHECK-NEXT: _Z5thirdv
// CHECK-NEXT: _Z4workv
// CHECK-NEXT: _Z5firstv
// CHECK-NEXT: _Z4workv.resume
// CHECK-NEXT: _Z6secondv
// CHECK-NEXT: _Z4workv.destroy
// CHECK-NOT: {{.+}}

#include "Inputs/counted.h"
#include "task.h"

COUNTED(first)
COUNTED(rare)
COUNTED(second)
COUNTED(third)

__attribute__((noinline)) Eager work() {
  first();
  co_await std::suspend_always{};
  second();
  first();
}

std::coroutine_handle<> escaped;

int main(int argc, char ** /*argv*/) {
  third();
  escaped = work().release();
  asm volatile("" : : "r"(&escaped) : "memory");
  escaped.resume();
  if (argc > 1)
    rare();
  escaped.destroy();
}
