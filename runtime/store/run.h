// Tells which processes belong to one run, without touching the environment that they pass on.
//
// A process with the runtime in it has an empty mapping whose name, in /proc/PID/maps, says when
// the runtime was loaded and where its state is.
#ifndef COINSTR_RUN_H
#define COINSTR_RUN_H

#include "base/shared.h"

void coinstr_mark_process(const struct shared *shared);

// The state that an earlier copy of this runtime made, or NULL.
struct shared *coinstr_find_marked_process(void);

uint64_t coinstr_run_id(void);

// The last process ID that the system gave out, or 0.
uint32_t coinstr_last_pid(void);

// For the trace of a process that exited normally: whether it had ended when this run began.
bool coinstr_is_of_earlier_run(const struct coinstr_trace_header *header);

#endif
