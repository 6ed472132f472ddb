// Finds locks that are held across a suspension. A lane lists those that its coroutines hold.
#ifndef COINSTR_LOCKS_H
#define COINSTR_LOCKS_H

#include "probes/lane.h"

// For a lane with held locks, when a coroutine has left it and await_suspend has yet to run.
void coinstr_note_locks(struct lane *lane, uint32_t site);

// The same, once the coroutine is really suspended at `site`, or has finished.
void coinstr_check_locks(struct lane *lane, uint32_t site);

#endif
