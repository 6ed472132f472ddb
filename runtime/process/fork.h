// Gives a forked child a trace of its own.
//
// Frames point into the trace, which the child would share with its parent. So the records that
// frames and descriptors refer to are copied before the parent goes on, and take the place of the
// shared ones in the child. They move into a new file at the child's first probe.
#ifndef COINSTR_FORK_H
#define COINSTR_FORK_H

#include "core/thread_state.h"

void coinstr_handle_forks(void);

// Puts the parent's records, if any, into a new trace. Needs the lock.
bool coinstr_inherit_chunks(void);

// The parent's, or all zeros.
struct coinstr_clock coinstr_inherited_clock(void);

// Whether coroutines were running at the fork, and have yet to go on.
bool coinstr_has_inherited_stack(void);

// For a new thread state. If its thread is the one that forked, the coroutines that were running go
// on.
void coinstr_inherit_stack(struct thread_state *thread);

// Whether this thread is inside fork, where it holds the lock while other handlers run.
bool coinstr_is_forking(void);

#endif
