// What the core tells the layers above it. The checks define these functions.
#ifndef COINSTR_HOOKS_H
#define COINSTR_HOOKS_H

#include "core/thread_state.h"

// Who had the thread from the last probe to this one.
struct time_owner {
  const coroutine_record *running;
  uint32_t suspending_site; // If not 0, that site's await_suspend did, within `running`'s slice.
  bool is_leaving;          // This probe is about to end that slice.
};

// An epoch has begun, before the probe has changed anything else. The last probe was `gap_ns` ago.
void coinstr_on_epoch(struct thread_state *thread, struct time_owner owner, uint64_t gap_ns);

// The innermost slice is about to end at `site`, after the thread's long_slice_ns or more.
void coinstr_on_long_slice(struct thread_state *thread, const coroutine_record *coroutine,
                           uint32_t site);

// A coroutine was resumed while it ran. Either call site may be 0.
void coinstr_on_second_resume(struct thread_state *thread, const coroutine_record *coroutine,
                              uint32_t first_call_site, uint32_t second_call_site);

#endif
