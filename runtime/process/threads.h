// Gives each thread a state, and takes it back when the thread ends.
#ifndef COINSTR_THREADS_H
#define COINSTR_THREADS_H

#include "base/shared.h"
#include "core/thread_state.h"

// Gives a thread that has none its state, already entered, starting the trace if need be. Gives
// NULL if nothing can be traced here and now.
SLOW_PATH struct thread_state *coinstr_enter_new_state(void);

// How a probe begins. Unless it gives NULL, end with coinstr_leave.
HOT struct thread_state *coinstr_enter(void) {
  struct thread_state *thread = coinstr_try_enter();
  return LIKELY(thread) || coinstr_is_disabled ? thread : coinstr_enter_new_state();
}

// Gives the thread its state if it has none here but may be in a coroutine: in a forked child, or
// through another copy of the runtime.
void coinstr_recover_state(void);

// Whether a signal handler has interrupted this thread in a probe.
bool coinstr_is_in_probe(void);

#endif
