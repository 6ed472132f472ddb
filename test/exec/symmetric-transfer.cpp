// A million symmetric transfers take no stack, and none is missed.
// DEFINE: %{check} = -o app; rm -f trace; COINSTR_OPTIONS=output=trace:history=1M ./app; \
// DEFINE:   %python -m show_counts trace | FileCheck %s
// RUN: %clangxx -g -O0 %instrument %s %runtime %{check}
// RUN: %clangxx -g -O2 %instrument %s %runtime %{check}
// RUN: %clangxx -g -O2 %instrument %s %shared_runtime %{check}

#include "task.h"

// The stack is as deep at each call as it was at the first.
[[gnu::noinline]] void check_depth() {
  static void *first = __builtin_frame_address(0);
  if (first != __builtin_frame_address(0))
    std::abort();
}

// CHECK: function child() {{.*}} created=500000 finished=500000 cancelled=0 live=0 slices=1000000
Task<int> child() {
  check_depth();
  co_return 1;
}

// CHECK: function parent() {{.*}} created=1 finished=1 cancelled=0 live=0 slices=500002
Task<int> parent() {
  int sum = 0;
  // CHECK: await symmetric-transfer.cpp:[[#@LINE+2]]:12 resumes=500000 declined=0 hops=0
  for (int i = 0; i < 500000; ++i)
    sum += co_await child();
  co_return sum;
}

int main() {
  Task<int> root = parent();
  root.resume();
  return root.result() == 500000 ? 0 : 1;
}
