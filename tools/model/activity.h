// What the threads of a trace are, or were, doing for its coroutines.
#ifndef COINSTR_MODEL_ACTIVITY_H
#define COINSTR_MODEL_ACTIVITY_H

#include "model/live.h"
#include "native/symbols.h"

// A coroutine that is running, or whose await_suspend is.
struct activity {
  const struct live_coroutine *coroutine;
  uint64_t inner_id;    // The coroutine whose slice is nested in its own, or 0.
  const char *syscall;  // The one that it is inside, or NULL.
  GArray *native_stack; // With a system call: of struct native_frame.
  bool was_refused;     // Its thread may not be looked at.
};

// Of struct activity: by thread, and the innermost first.
GArray *activities_new(const struct live *live, struct symbols *symbols);

// The addresses of a suspended fiber's native stack. In a process that has ended, or once the fiber
// has moved on, only where it switched.
GArray *fiber_addresses(const struct live *live, struct symbols *symbols,
                        const struct live_coroutine *fiber);

// The same, named: a new array of struct native_frame.
GArray *fiber_stack(const struct live *live, struct symbols *symbols,
                    const struct live_coroutine *fiber);

#endif
