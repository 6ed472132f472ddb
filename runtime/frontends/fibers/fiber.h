// The life of a fiber, whatever library it comes from.
//
// Coroutines that are running on a fiber when it switches out suspend with it, and resume with it.
// Meanwhile each one's writer_nested_address leads to the next further in.
#ifndef COINSTR_FIBER_H
#define COINSTR_FIBER_H

#include "checks/locks.h"
#include "core/transitions.h"
#include "frontends/fibers/fiber_sites.h"
#include "process/threads.h"
#include "store/origins.h"

// What the probes around a call have told of it.
struct fiber_hints {
  const struct coinstr_descriptor *location;
  bool exits;
  const struct coinstr_fiber_entry *entries; // NULL once a fiber has been created.
  void *function;
  struct origin origin;
};

extern HIDDEN _Thread_local struct fiber_hints coinstr_hints;

// Both return a fiber that is suspended at its INITIAL site, or NULL. A key that is not 0 finds the
// fiber in the registry, where it takes the place of any other. The first uses up the hints.
coroutine_record *coinstr_create_hinted_fiber(uint64_t key);
coroutine_record *coinstr_create_fiber(struct coinstr_descriptor *descriptor, struct origin origin);

// Starts it again as a new fiber.
void coinstr_reset_fiber(coroutine_record *fiber);

// Does nothing to NULL, or to a fiber that is running.
void coinstr_destroy_fiber(coroutine_record *fiber);

// Where a reader can start to unwind a suspended fiber's stack.
struct stack_mark {
  uint64_t pc;
  uint64_t frame;
};

// For a fiber that exits, has coroutines nested in it, or switches at a site that is new.
SLOW_PATH void coinstr_leave_fiber_slowly(struct thread_state *thread, coroutine_record *fiber,
                                          struct stack_mark mark);

SLOW_PATH void coinstr_resume_nested(struct thread_state *thread, coroutine_record *fiber);

HOT void coinstr_forget_switch_hints(void) {
  coinstr_hints.location = NULL;
  coinstr_hints.exits = false;
}

HOT struct thread_state *coinstr_enter_for_fiber(enum coinstr_loss loss) {
  struct thread_state *thread = coinstr_enter();
  if (UNLIKELY(!thread))
    coinstr_count_loss(loss, 1);
  return thread;
}

// Suspends or finishes a running fiber, as the hints say.
HOT void coinstr_leave_fiber(coroutine_record *fiber, struct stack_mark mark) {
  struct thread_state *thread = coinstr_enter_for_fiber(COINSTR_LOST_PROBES);
  if (LIKELY(thread)) {
    uint32_t site = coinstr_known_switch_site(thread, fiber->entry, coinstr_hints.location);
    struct suspension suspension = {.site = site, .awaited = {mark.pc, mark.frame}};
    if (UNLIKELY(!site || coinstr_hints.exits || coinstr_current(thread) != fiber))
      coinstr_leave_fiber_slowly(thread, fiber, mark);
    else if (coinstr_suspend(thread, fiber, COINSTR_READ_CLOCK, suspension) &&
             coinstr_holds_locks(thread))
      coinstr_follow_locks(thread);
    coinstr_leave(thread);
  }
  coinstr_forget_switch_hints();
}

// `is_same_time` says that another fiber has just left, in the same switch.
HOT void coinstr_enter_fiber(coroutine_record *fiber, bool is_same_time) {
  struct thread_state *thread = coinstr_enter_for_fiber(COINSTR_LOST_PROBES);
  if (UNLIKELY(!thread))
    return;
  if (LIKELY(coinstr_prepare_resume(thread, fiber))) {
    if (!is_same_time)
      coinstr_read_clock(thread, false);
    coinstr_count_wait(thread, fiber, false);
    coinstr_resume(thread, fiber, 0);
    if (UNLIKELY(fiber->writer_nested_address))
      coinstr_resume_nested(thread, fiber);
  }
  coinstr_leave(thread);
}

#endif
