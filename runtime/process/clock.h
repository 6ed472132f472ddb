// Chooses and calibrates the trace's clock.
#ifndef COINSTR_CLOCK_H
#define COINSTR_CLOCK_H

#include "trace_clock.h"

// The cycle counter and CLOCK_MONOTONIC at one moment.
struct clock_sample {
  uint64_t ticks;
  uint64_t ns;
};

struct clock_sample coinstr_sample_clock(void);

// Sets the header's clock to start at `first`, or to go on from the parent's, and its start times.
void coinstr_start_clock(struct coinstr_trace_header *header, struct clock_sample first);

// Records how the trace's clock now stands to CLOCK_MONOTONIC.
void coinstr_note_drift(struct coinstr_trace_header *header);

#endif
