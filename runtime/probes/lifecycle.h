// The transitions with all that they may need done first, for use within a visit that has taken
// its time. C++20 coroutines and fibers both go through these.
#ifndef COINSTR_LIFECYCLE_H
#define COINSTR_LIFECYCLE_H

#include "probes/transitions.h"
#include "probes/visit.h"

// Creates a coroutine and begins its first slice. Returns NULL if there is no room.
coroutine_record *coinstr_visit_create(struct visit *visit, struct birth birth);

void coinstr_visit_resume(struct visit *visit, coroutine_record *coroutine);

// Returns false, and does nothing, unless the coroutine is running.
bool coinstr_visit_pause(struct visit *visit, coroutine_record *coroutine, struct pause pause);

// Suspends, where they stand, the coroutines nested in the one with `id`, or all for 0. Returns
// false, and does nothing, if that one is not running on this thread.
bool coinstr_visit_abandon(struct visit *visit, uint64_t id);

void coinstr_visit_decline(struct visit *visit, coroutine_record *coroutine);

// For a coroutine that is not running.
void coinstr_visit_destroy(struct visit *visit, coroutine_record *coroutine, uint32_t call_site);

#endif
