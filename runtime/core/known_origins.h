// Remembers for each thread where it has created coroutines.
#ifndef COINSTR_KNOWN_ORIGINS_H
#define COINSTR_KNOWN_ORIGINS_H

#include "core/thread_state.h"

HOT bool coinstr_is_latest_origin(const struct totals *function, struct origin origin) {
  return function->origin.ramp == origin.ramp && function->origin.caller == origin.caller;
}

// Sets origin_index in the totals of a function that the thread has covered.
void coinstr_find_origin(struct thread_state *thread, uint32_t entry, struct origin origin);

#endif
