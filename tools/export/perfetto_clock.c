#include "export/perfetto_clock.h"

#include <string.h>

enum { SAME_BOOT_NS = 1000000000 };

// Any more is a step of the system's clock or a damaged header.
static const double MAX_DRIFT = 0.01;

static uint64_t booted_at(const struct coinstr_trace_header *header) {
  return header->start_realtime_ns - header->start_boottime_ns;
}

struct boot_clock boot_clock_of(const struct coinstr_trace_header *header,
                                const struct coinstr_trace_header *first) {
  struct boot_clock clock = {.offset_ns = header->start_boottime_ns - header->start_ns,
                             .start_ns = header->start_ns,
                             .end_ns = MAX(header->start_ns, header->recent_ns)};
  uint64_t later_ns = booted_at(header) - booted_at(first);
  bool is_same_boot =
      strcmp(header->host, first->host) == 0 && MIN(later_ns, -later_ns) < SAME_BOOT_NS;
  if (!is_same_boot && header->start_realtime_ns > booted_at(first))
    clock.offset_ns += later_ns;
  uint64_t first_offset_ns = header->start_monotonic_ns - header->start_ns;
  double drifted_ns = (double)(int64_t)((uint64_t)header->recent_offset_ns - first_offset_ns);
  if (clock.end_ns > clock.start_ns)
    clock.drift =
        CLAMP(drifted_ns / (double)(clock.end_ns - clock.start_ns), -MAX_DRIFT, MAX_DRIFT);
  return clock;
}
