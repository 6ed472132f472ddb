#include "process/clock.h"

#include "base/text.h"
#include "process/process.h"

// Samples are good to about 10 ns, so this gives the rate to one part in 10,000.
enum { CALIBRATION_NS = 100000, SAMPLE_TRIES = 6 };

struct clock_sample coinstr_sample_clock(void) {
  struct clock_sample best = {0};
  uint64_t least_spread = UINT64_MAX;
  for (int i = 0; i < SAMPLE_TRIES; i++) {
    uint64_t before = coinstr_ticks();
    uint64_t ns = coinstr_system_ns(CLOCK_MONOTONIC);
    uint64_t spread = coinstr_ticks() - before;
    if (spread <= least_spread) {
      least_spread = spread;
      best = (struct clock_sample){before + spread / 2, ns};
    }
  }
  return best;
}

// The kernel takes a counter off this list once it finds it unsteady or out of step between CPUs.
static bool kernel_trusts_counter(void) {
  char sources[128];
  coinstr_read_file("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                    sizeof sources);
  const char *word = sources;
  for (const char *at = sources; *at; at++) {
    if (*at != ' ' && *at != '\n')
      continue;
    if (coinstr_equals(word, (size_t)(at - word), COINSTR_COUNTER_NAME))
      return true;
    word = at + 1;
  }
  return false;
}

static struct coinstr_clock calibrate(struct clock_sample first) {
  struct clock_sample last;
  do
    last = coinstr_sample_clock();
  while (last.ns - first.ns < CALIBRATION_NS);
  uint64_t ns = last.ns - first.ns;
  uint64_t ticks = last.ticks - first.ticks;
  for (; ns >> 32; ns /= 2)
    ticks /= 2;
  // In integers: floating point would set the program's exception flags.
  return (struct coinstr_clock){first.ticks, (ns << 32) / ticks};
}

void coinstr_start_clock(struct coinstr_trace_header *header, struct clock_sample first) {
  if (coinstr_process.inheritance.clock.first_tick)
    header->clock = coinstr_process.inheritance.clock;
  else if (coinstr_process.options.cycle_counter && kernel_trusts_counter())
    header->clock = calibrate(first);
  else
    header->clock = (struct coinstr_clock){first.ns, 0};
  header->start_ns = coinstr_clock_now(&header->clock);
  header->start_monotonic_ns = coinstr_system_ns(CLOCK_MONOTONIC);
  header->start_boottime_ns = coinstr_system_ns(CLOCK_BOOTTIME);
  header->start_realtime_ns = coinstr_system_ns(CLOCK_REALTIME);
  coinstr_note_drift(header);
}

void coinstr_note_drift(struct coinstr_trace_header *header) {
  struct clock_sample now = coinstr_sample_clock();
  uint64_t ns = header->clock.scale ? coinstr_ticks_to_ns(&header->clock, now.ticks)
                                    : now.ns - header->clock.first_tick;
  PUBLISH(header->recent_offset_ns, (int64_t)(now.ns - ns));
  PUBLISH(header->recent_ns, ns);
}
