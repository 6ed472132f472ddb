#pragma once

#include "timing.h"

// Takes this much of a processor, however busy the machine is.
static inline void compute_ms(long ms) {
  int64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000;
  while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
    for (int i = 0; i < 1000; i++)
      __asm__ volatile("");
}

// True until the thread has had so much of a processor.
struct CpuBudget {
  explicit CpuBudget(long ms) : end(clock_ns(CLOCK_THREAD_CPUTIME_ID) + ms * 1000000) {}
  explicit operator bool() { return ++calls % 256 || clock_ns(CLOCK_THREAD_CPUTIME_ID) < end; }
  int64_t end;
  unsigned calls = 0;
};
