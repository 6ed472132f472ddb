// The life of a fiber, whatever library it comes from.
//
// Coroutines that are running on a fiber when it switches out are its guests. They suspend with it,
// and resume with it.
#ifndef COINSTR_FIBER_H
#define COINSTR_FIBER_H

#include "fibers/fiber_sites.h"
#include "probes/fast_paths.h"
#include "storage/origins.h"

// What the probes around a call have told of it.
struct fiber_hints {
  const struct coinstr_descriptor *location;
  bool exits;
  const struct coinstr_fiber_entry *entries; // NULL once a fiber has been created.
  void *function;
  struct origin origin;
};

extern HIDDEN THREAD_LOCAL struct fiber_hints coinstr_hints;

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

// Each is given the result of coinstr_enter.
void coinstr_leave_fiber_slowly(struct lane *lane, coroutine_record *fiber, struct stack_mark mark);
void coinstr_enter_fiber_slowly(struct lane *lane, coroutine_record *fiber, bool is_same_time);

// A suspended record has no use for mark_ns, and no time has this bit.
#define GUEST_LINK (1ULL << 63)

HOT void coinstr_forget_switch_hints(void) {
  coinstr_hints.location = NULL;
  coinstr_hints.exits = false;
}

// Suspends or finishes a running fiber, as the hints say.
HOT void coinstr_leave_fiber(coroutine_record *fiber, struct stack_mark mark) {
  struct lane *lane = coinstr_enter();
  if (LIKELY(lane && !lane->held_count && !coinstr_hints.exits)) {
    uint32_t site = coinstr_known_switch_site(lane, fiber->entry, coinstr_hints.location);
    struct coinstr_totals_record *function =
        LIKELY(site) ? can_end_slice(lane, COINSTR_READ_CLOCK, fiber) : NULL;
    if (LIKELY(function)) {
      coinstr_hints.location = NULL;
      coinstr_end_slice(lane, fiber, (struct pause){site, false, mark.pc, mark.frame}, function);
      coinstr_leave(lane);
      return;
    }
  }
  coinstr_leave_fiber_slowly(lane, fiber, mark);
}

// `is_same_time` says that another fiber has just left, in the same switch.
HOT void coinstr_enter_fiber(coroutine_record *fiber, bool is_same_time) {
  struct lane *lane = coinstr_enter();
  if (LIKELY(lane && !(fiber->mark_ns & GUEST_LINK))) {
    struct coinstr_totals_record *totals =
        can_resume(lane, is_same_time ? COINSTR_SAME_TIME : COINSTR_READ_CLOCK, fiber);
    if (LIKELY(totals)) {
      coinstr_resume(lane, fiber, totals);
      coinstr_leave(lane);
      return;
    }
  }
  coinstr_enter_fiber_slowly(lane, fiber, is_same_time);
}

#endif
