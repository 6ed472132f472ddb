// Finds locks that are held across a suspension. Each thread lists those that its coroutines hold.
#ifndef COINSTR_LOCKS_H
#define COINSTR_LOCKS_H

#include "abi/lock_probes.h"
#include "core/thread_state.h"

enum { MAX_HELD_LOCKS = 16 };

struct held_lock {
  uint64_t address;
  uint64_t owner_id;
  enum coinstr_lock_kind kind;
  uint32_t site;          // Where its owner last began to suspend, or 0.
  bool is_await_suspends; // It was taken in that site's await_suspend.
};

struct held_locks {
  uint32_t count;
  struct held_lock locks[MAX_HELD_LOCKS];
};

HOT struct held_locks *coinstr_held_locks(struct thread_state *thread) {
  return STATE_IN(thread->features.locks, struct held_locks);
}

// The next two need be called only if this is true.
HOT bool coinstr_holds_locks(struct thread_state *thread) {
  return UNLIKELY(coinstr_held_locks(thread)->count);
}

// The last coroutine to leave has just done so. Unless its await_suspend is still to come, this
// goes on to coinstr_check_locks.
SLOW_PATH void coinstr_follow_locks(struct thread_state *thread);

// A coroutine is now really suspended at `site`.
SLOW_PATH void coinstr_check_locks(struct thread_state *thread, uint32_t site);

#endif
