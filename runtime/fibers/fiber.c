#include "fibers/fiber.h"

#include "findings/locks.h"
#include "probes/lifecycle.h"
#include "process/process.h"

THREAD_LOCAL struct fiber_hints coinstr_hints;

void COINSTR_PROBE(may_create)(const struct coinstr_fiber_entry *entries, void *function,
                               void *return_address) {
  if (coinstr_hints.entries)
    return;
  coinstr_hints.entries = entries;
  coinstr_hints.function = function;
  coinstr_hints.origin =
      (struct origin){(uint64_t)__builtin_return_address(0), (uint64_t)return_address};
}

void COINSTR_PROBE(may_have_created)(void) {
  coinstr_hints.entries = NULL;
}

void COINSTR_PROBE(may_switch)(const struct coinstr_descriptor *location) {
  if (!coinstr_hints.location)
    coinstr_hints.location = location;
}

void COINSTR_PROBE(may_have_switched)(void) {
  coinstr_hints.location = NULL;
}

void COINSTR_PROBE(fiber_exits)(void) {
  coinstr_hints.exits = true;
}

static void destroy(struct visit *visit, coroutine_record *fiber) {
  coinstr_unregister_fiber(fiber);
  enum coinstr_state state = coinstr_state_of(fiber);
  if (state == COINSTR_STATE_SUSPENDED || state == COINSTR_STATE_FINISHED)
    coinstr_visit_destroy(visit, fiber, 0);
}

// Ends the visit too.
static coroutine_record *create(struct visit *visit, uint32_t entry, uint32_t origin,
                                uint64_t key) {
  coroutine_record *replaced = key ? coinstr_find_fiber(key) : NULL;
  if (replaced)
    destroy(visit, replaced);
  // No handoff is to frame 1, and none at all is to frame 0.
  struct birth birth = {entry, origin, key ? key : 1, COINSTR_CONTEXT_FIBER};
  coroutine_record *fiber = coinstr_visit_create(visit, birth);
  if (fiber)
    coinstr_visit_pause(visit, fiber, (struct pause){.site = entry + COINSTR_FIBER_INITIAL});
  if (fiber && key && !coinstr_register_fiber(fiber)) {
    coinstr_count_loss(COINSTR_LOST_COROUTINES, 1);
    destroy(visit, fiber);
    fiber = NULL;
  }
  coinstr_end_visit(visit);
  return fiber;
}

coroutine_record *coinstr_create_fiber(struct coinstr_descriptor *descriptor,
                                       struct origin origin) {
  struct visit visit;
  if (!coinstr_begin_timed_visit(&visit, coinstr_enter(), COINSTR_LOST_COROUTINES))
    return NULL;
  uint32_t entry = coinstr_entry_site(visit.lane, descriptor);
  return create(&visit, entry, coinstr_record_origin(visit.lane, origin, entry), 0);
}

coroutine_record *coinstr_create_hinted_fiber(uint64_t key) {
  const struct coinstr_fiber_entry *listed = coinstr_hints.entries;
  void *function = coinstr_hints.function;
  coinstr_hints.entries = NULL;
  while (listed && listed->function && listed->function != function)
    listed++;
  bool is_listed = listed && listed->function == function;
  if (!listed || (is_listed && !listed->descriptor)) {
    coinstr_destroy_fiber(coinstr_find_fiber(key));
    return NULL;
  }
  struct visit visit;
  if (!coinstr_begin_timed_visit(&visit, coinstr_enter(), COINSTR_LOST_COROUTINES))
    return NULL;
  uint32_t entry = is_listed ? coinstr_entry_site(visit.lane, listed->descriptor)
                             : coinstr_entry_site_at(visit.lane, function);
  return create(&visit, entry, coinstr_record_origin(visit.lane, coinstr_hints.origin, entry), key);
}

void coinstr_reset_fiber(coroutine_record *fiber) {
  struct visit visit;
  if (coinstr_begin_timed_visit(&visit, coinstr_enter(), COINSTR_LOST_COROUTINES))
    create(&visit, fiber->entry, fiber->origin, fiber->frame_address);
}

void coinstr_destroy_fiber(coroutine_record *fiber) {
  struct visit visit;
  if (!fiber || coinstr_state_of(fiber) == COINSTR_STATE_RUNNING ||
      !coinstr_begin_timed_visit(&visit, coinstr_enter(), COINSTR_LOST_PROBES))
    return;
  destroy(&visit, fiber);
  coinstr_end_visit(&visit);
}

// Returns the link to it, for its host.
static uint64_t pause_above(struct visit *visit, coroutine_record *coroutine, struct pause pause,
                            uint64_t guest_link) {
  if (!pause.site)
    pause.site = coinstr_switch_site(visit->lane, coroutine->entry, coinstr_hints.location);
  if (!pause.site)
    pause.site = coinstr_site_of(coroutine);
  if (coinstr_visit_pause(visit, coroutine, pause) && visit->lane->held_count)
    coinstr_check_locks(visit->lane, pause.site);
  coroutine->mark_ns = guest_link;
  return GUEST_LINK | (uint64_t)coroutine;
}

static uint64_t pause_guests(struct visit *visit, const coroutine_record *fiber) {
  const coroutine_record *host = coinstr_current(visit->lane);
  while (host != fiber && coinstr_runs_on(host, visit->lane))
    host = coinstr_outer_of(host);
  uint64_t link = 0;
  while (host == fiber && coinstr_current(visit->lane) != fiber)
    link = pause_above(visit, coinstr_current(visit->lane), (struct pause){0}, link);
  return link;
}

void coinstr_leave_fiber_slowly(struct lane *lane, coroutine_record *fiber,
                                struct stack_mark mark) {
  struct visit visit;
  if (coinstr_begin_timed_visit(&visit, lane, COINSTR_LOST_PROBES)) {
    struct pause pause = {.first = mark.pc, .second = mark.frame};
    if (coinstr_hints.exits)
      pause = (struct pause){.site = fiber->entry + COINSTR_FIBER_FINAL, .is_final = true};
    if (coinstr_state_of(fiber) == COINSTR_STATE_RUNNING)
      pause_above(&visit, fiber, pause, pause_guests(&visit, fiber));
    else
      coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
    coinstr_end_visit(&visit);
  }
  coinstr_forget_switch_hints();
}

void coinstr_enter_fiber_slowly(struct lane *lane, coroutine_record *fiber, bool is_same_time) {
  struct visit visit;
  if (!coinstr_begin_visit(&visit, lane)) {
    coinstr_count_loss(COINSTR_LOST_PROBES, 1);
    return;
  }
  if (!is_same_time || !visit.lane->deadline_ns)
    coinstr_take_time(&visit);
  for (coroutine_record *next = fiber; next;) {
    uint64_t link = coinstr_state_of(next) == COINSTR_STATE_SUSPENDED ? next->mark_ns : 0;
    coinstr_visit_resume(&visit, next);
    next = link & GUEST_LINK ? (coroutine_record *)(link ^ GUEST_LINK) : NULL;
  }
  coinstr_end_visit(&visit);
}
