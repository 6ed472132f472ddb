// Chooses and calibrates the trace's clock.
#ifndef COINSTR_CALIBRATION_H
#define COINSTR_CALIBRATION_H

#include "abi/trace_clock.h"

// The cycle counter and CLOCK_MONOTONIC at one moment.
struct clock_sample {
  uint64_t ticks;
  uint64_t ns;
};

struct clock_sample coinstr_sample_clock(void);

// A clock that starts at `first`.
struct coinstr_clock coinstr_choose_clock(struct clock_sample first);

// The scale of a counter that made `ticks` in `ns`, and that claims a rate unless `stated_hz` is 0.
uint64_t coinstr_counter_scale(uint64_t ticks, uint64_t ns, uint64_t stated_hz);

// Records how the trace's clock now stands to CLOCK_MONOTONIC.
void coinstr_note_drift(struct coinstr_trace_header *header);

#endif
