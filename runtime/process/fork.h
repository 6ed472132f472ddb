// Gives a forked child a trace of its own.
//
// Frames point into the trace, which the child would share with its parent. So the records that
// frames and descriptors refer to are copied before the parent goes on, and take the place of the
// shared ones in the child. They move into a new file at the child's first probe.
#ifndef COINSTR_FORK_H
#define COINSTR_FORK_H

#include "probes/lane.h"

void coinstr_handle_forks(void);

// Puts the parent's records, if any, into a new trace. Needs the process lock.
bool coinstr_inherit_chunks(void);

// For a new lane. If its thread is the one that forked, the coroutines that were running go on.
void coinstr_inherit_stack(struct lane *lane);

#endif
