// Reads a trace's clock: in the runtime, and in a reader that watches a live process.
#ifndef COINSTR_TRACE_CLOCK_H
#define COINSTR_TRACE_CLOCK_H

#include "abi/trace_format.h"

#include <time.h>

#if defined(__x86_64__)
#define COINSTR_COUNTER_NAME "tsc"
static inline uint64_t coinstr_ticks(void) {
  return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
#define COINSTR_COUNTER_NAME "arch_sys_counter"
static inline uint64_t coinstr_ticks(void) {
  uint64_t ticks;
  // Without the barrier, the processor may read the counter long before the code in front has run.
  __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}
#else
#error "coinstr supports x86-64 and AArch64"
#endif

static inline uint64_t coinstr_system_ns(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline uint64_t coinstr_ticks_to_ns(const struct coinstr_clock *clock, uint64_t ticks) {
  return (uint64_t)(((__uint128_t)(ticks - clock->first_tick) * clock->scale) >> 32);
}

static inline uint64_t coinstr_clock_now(const struct coinstr_clock *clock) {
  return clock->scale ? coinstr_ticks_to_ns(clock, coinstr_ticks())
                      : coinstr_system_ns(CLOCK_MONOTONIC) - clock->first_tick;
}

#endif
