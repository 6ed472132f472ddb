// Asks the kernel what the calling thread has been doing.
#ifndef COINSTR_USAGE_H
#define COINSTR_USAGE_H

#include "probes/lane.h"

// How a stretch of a thread's time was spent, other than on a CPU.
struct absence {
  uint64_t queued_ns; // Ready, but waiting for one.
  uint64_t slept_ns;
};

// Reads the lane's usage afresh, and tells what happened from the last reading to the lane's time.
struct absence coinstr_update_usage(struct lane *lane);

#endif
