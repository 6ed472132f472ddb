// For a coroutine that is not where the thread left it: it comes from another thread, it is being
// resumed twice, or a jump or a stack switch went unseen. Each takes the time if it gives up, since
// the next probe may count on that.
#ifndef COINSTR_OWNERSHIP_H
#define COINSTR_OWNERSHIP_H

#include "core/thread_state.h"

// Gives the thread the totals that the coroutine needs, or counts a lost probe and returns false.
bool coinstr_cover_coroutine(struct thread_state *thread, const coroutine_record *coroutine);

// Claims it for a resume, and leaves its record's change open. Returns false unless it was
// suspended.
SLOW_PATH bool coinstr_take_over_suspended(struct thread_state *thread,
                                           coroutine_record *coroutine);

// Counts it as cancelled if it is suspended. Returns false unless it is that or finished.
SLOW_PATH bool coinstr_take_over_to_destroy(struct thread_state *thread,
                                            coroutine_record *coroutine);

// Makes it the innermost on this thread. Returns false unless it is running.
SLOW_PATH bool coinstr_make_current(struct thread_state *thread, coroutine_record *coroutine);

// Suspends, where they stand, the coroutines nested in the one with `id`, or all for 0. Returns
// false, and does nothing, if that one is not running on this thread.
bool coinstr_abandon_nested(struct thread_state *thread, uint64_t id);

#endif
