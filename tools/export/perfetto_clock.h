// Puts a trace's times on CLOCK_BOOTTIME, which system traces use.
#ifndef COINSTR_EXPORT_PERFETTO_CLOCK_H
#define COINSTR_EXPORT_PERFETTO_CLOCK_H

#include "reader/trace.h"

struct boot_clock {
  uint64_t offset_ns;
  // The trace's clock drifts from the system's by `drift` a nanosecond, as measured over this span.
  uint64_t start_ns;
  uint64_t end_ns;
  double drift;
};

// A process of another machine or boot than `first` is placed beside that by the time of day.
struct boot_clock boot_clock_of(const struct coinstr_trace_header *header,
                                const struct coinstr_trace_header *first);

static inline uint64_t boot_time(const struct boot_clock *clock, uint64_t time_ns) {
  int64_t drifted_ns = (int64_t)(CLAMP(time_ns, clock->start_ns, clock->end_ns) - clock->start_ns);
  return time_ns + clock->offset_ns + (uint64_t)(int64_t)((double)drifted_ns * clock->drift);
}

#endif
