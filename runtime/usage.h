// Asks the kernel what the calling thread has been doing.
#ifndef COINSTR_USAGE_H
#define COINSTR_USAGE_H

#include "trace_format.h"

// How a stretch of a thread's time was spent, other than on a CPU.
struct absence {
  uint64_t queued_ns; // Ready, but waiting for one.
  uint64_t slept_ns;
};

// Brings `usage` up to `now_ns`, and tells what happened since it was last brought up.
struct absence coinstr_update_usage(struct coinstr_thread_usage *usage, uint64_t now_ns);

#endif
