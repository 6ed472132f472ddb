#include "base/calibration.h"

#include "base/shared.h"
#include "base/text.h"

// Samples of a fast counter are good to about 10 ns, so this gives its rate to one part in 10,000.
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

static uint64_t stated_counter_hz(void) {
  uint64_t hz = 0;
#ifdef __aarch64__
  __asm__("mrs %0, cntfrq_el0" : "=r"(hz));
#endif
  return hz;
}

// An Arm counter may tick only a hundred times during the calibration, too few to measure it by. It
// states its rate, which is believed unless the measurement shows that the firmware set it wrong.
// All is in integers: floating point would set the program's exception flags.
uint64_t coinstr_counter_scale(uint64_t ticks, uint64_t ns, uint64_t stated_hz) {
  enum { SECOND_NS = 1000000000, SLACK_TICKS = 4, SLACK_SHARE = 200 };
  uint64_t expected = (uint64_t)((__uint128_t)ns * stated_hz >> 9) / (SECOND_NS >> 9);
  uint64_t error = coinstr_excess(ticks, expected) + coinstr_excess(expected, ticks);
  if (stated_hz && error <= SLACK_TICKS + ticks / SLACK_SHARE)
    return ((uint64_t)SECOND_NS << 32) / stated_hz;
  for (; ns >> 32; ns /= 2)
    ticks /= 2;
  return ticks ? (ns << 32) / ticks : 0;
}

struct coinstr_clock coinstr_choose_clock(struct clock_sample first) {
  uint64_t scale = 0;
  if (coinstr_shared->options.cycle_counter && kernel_trusts_counter()) {
    struct clock_sample last;
    do
      last = coinstr_sample_clock();
    while (last.ns - first.ns < CALIBRATION_NS);
    scale =
        coinstr_counter_scale(last.ticks - first.ticks, last.ns - first.ns, stated_counter_hz());
  }
  return (struct coinstr_clock){scale ? first.ticks : first.ns, scale};
}

void coinstr_note_drift(struct coinstr_trace_header *header) {
  struct clock_sample now = coinstr_sample_clock();
  uint64_t ns = header->clock.scale ? coinstr_ticks_to_ns(&header->clock, now.ticks)
                                    : now.ns - header->clock.first_tick;
  PUBLISH(header->recent_offset_ns, (int64_t)(now.ns - ns));
  PUBLISH(header->recent_ns, ns);
}
