// Clocks and ways to spend time, for tests in C and C++.
#pragma once

#include <stdint.h>
#include <time.h>

static inline int64_t clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static inline int64_t now_ns(void) {
  return clock_ns(CLOCK_MONOTONIC);
}

static inline void sleep_ms(long ms) {
  struct timespec span = {ms / 1000, ms % 1000 * 1000000};
  nanosleep(&span, NULL);
}

// Never sleeps in the kernel.
static inline void spin_ms(long ms) {
  int64_t end = now_ns() + ms * 1000000;
  while (now_ns() < end) {
  }
}
