// Frames that Clang keeps off the heap stay off it, and are traced all the same.
// RUN: %clangxx -g -O2 %s -o plain
// RUN: %clangxx -g -O2 %instrument %s %runtime -o app
// RUN: ./plain | FileCheck %s --check-prefix=OUTPUT
// RUN: COINSTR_OPTIONS=output=trace ./app | FileCheck %s --check-prefix=OUTPUT
// RUN: %python -m show_counts trace | FileCheck %s
// OUTPUT: sum=4500 allocations=0
// OUTPUT: sum=45 allocations=1

#include "generator.h"

#include <cstdio>

static int allocations;

[[gnu::noinline]] void *operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}

// CHECK: function digits() {{.*}} created=101 finished=101 cancelled=0 live=0 slices=1212
static Generator<int> digits() {
  for (int i = 0; i < 10; ++i)
    co_yield i;
}

[[gnu::noinline]] static int sum_in_place() {
  int sum = 0;
  for (auto numbers = digits(); numbers.next();)
    sum += numbers.value();
  return sum;
}

// This frame outlives the call, which shows that allocations are seen.
[[gnu::noinline]] static Generator<int> escaping() {
  return digits();
}

int main() {
  int sum = 0;
  for (int i = 0; i < 100; ++i)
    sum += sum_in_place();
  std::printf("sum=%d allocations=%d\n", sum, allocations);
  sum = 0;
  for (auto numbers = escaping(); numbers.next();)
    sum += numbers.value();
  std::printf("sum=%d allocations=%d\n", sum, allocations);
}
