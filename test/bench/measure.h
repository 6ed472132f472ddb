// For benchmark programs in C and C++, which print lines of `NAME NUMBER` for harness.py.
#pragma once

#include "timing.h"

#include <stdio.h>

// Unlike wall time, this leaves out the time in which other processes had the core.
static inline int64_t thread_cpu_ns(void) {
  return clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static inline void print_figure(const char *name, double value) {
  printf("%s %.3f\n", name, value);
}

#ifdef __cplusplus
// Thread CPU time of `work`, for each of the `operations` that it does.
template <class Work> double cpu_ns_each(long operations, Work work) {
  int64_t start = thread_cpu_ns();
  work();
  return static_cast<double>(thread_cpu_ns() - start) / static_cast<double>(operations);
}

// Hides where a value came from, so that the optimiser keeps the work that uses it.
template <class T> T hidden(T value) {
  asm volatile("" : "+r"(value));
  return value;
}
#endif
