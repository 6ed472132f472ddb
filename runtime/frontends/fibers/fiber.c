#include "frontends/fibers/fiber.h"

#include "core/known_origins.h"
#include "frontends/fibers/fiber_registry.h"

_Thread_local struct fiber_hints coinstr_hints;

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

static struct thread_state *enter_and_take_time(enum coinstr_loss loss) {
  struct thread_state *thread = coinstr_enter_for_fiber(loss);
  if (thread)
    coinstr_read_clock(thread, false);
  return thread;
}

static void destroy(struct thread_state *thread, coroutine_record *fiber) {
  coinstr_unregister_fiber(fiber);
  if (coinstr_prepare_destroy(thread, fiber))
    coinstr_destroy(thread, fiber, 0);
}

// `origin` is NULL for a fiber that takes that of the one which it replaces. Leaves the thread
// state.
static coroutine_record *create(struct thread_state *thread, uint32_t entry,
                                const struct origin *origin, uint64_t key) {
  coroutine_record *replaced = key ? coinstr_find_fiber(key) : NULL;
  uint32_t replaced_origin = replaced ? replaced->origin : 0;
  if (replaced)
    destroy(thread, replaced);
  coroutine_record *fiber = NULL;
  if (entry && coinstr_cover_function(thread, entry)) {
    struct totals *function = thread->totals[entry];
    if (!origin) {
      function->origin = (struct origin){0};
      function->origin_index = replaced_origin;
    } else if (!coinstr_is_latest_origin(function, *origin)) {
      coinstr_find_origin(thread, entry, *origin);
    }
    struct creation creation = {entry, function, key ? key : COINSTR_NO_FRAME,
                                COINSTR_CONTEXT_FIBER};
    fiber = coinstr_create(thread, COINSTR_SAME_TIME, creation, true);
  }
  if (fiber)
    fiber->writer_nested_address = 0;
  if (fiber && key && !coinstr_register_fiber(fiber)) {
    destroy(thread, fiber);
    fiber = NULL;
  }
  if (!fiber)
    coinstr_count_loss(COINSTR_LOST_COROUTINES, 1);
  coinstr_leave(thread);
  return fiber;
}

coroutine_record *coinstr_create_fiber(struct coinstr_descriptor *descriptor,
                                       struct origin origin) {
  struct thread_state *thread = enter_and_take_time(COINSTR_LOST_COROUTINES);
  return thread ? create(thread, coinstr_entry_site(thread, descriptor), &origin, 0) : NULL;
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
  struct thread_state *thread = enter_and_take_time(COINSTR_LOST_COROUTINES);
  if (!thread)
    return NULL;
  uint32_t entry = is_listed ? coinstr_entry_site(thread, listed->descriptor)
                             : coinstr_entry_site_at(thread, (uint64_t)function);
  return create(thread, entry, &coinstr_hints.origin, key);
}

void coinstr_reset_fiber(coroutine_record *fiber) {
  struct thread_state *thread = enter_and_take_time(COINSTR_LOST_COROUTINES);
  if (thread)
    create(thread, fiber->entry, NULL, fiber->frame_address);
}

void coinstr_destroy_fiber(coroutine_record *fiber) {
  if (!fiber || coinstr_state_of(fiber) == COINSTR_STATE_RUNNING)
    return;
  struct thread_state *thread = enter_and_take_time(COINSTR_LOST_PROBES);
  if (!thread)
    return;
  destroy(thread, fiber);
  coinstr_leave(thread);
}

// Suspends a fiber, or a coroutine that is running on one, in which `nested` was running.
static void switch_out(struct thread_state *thread, coroutine_record *coroutine,
                       struct suspension suspension, const coroutine_record *nested) {
  if (!suspension.site)
    suspension.site = coinstr_switch_site(thread, coroutine->entry, coinstr_hints.location);
  if (!suspension.site)
    suspension.site = coroutine->site;
  if (coinstr_suspend_now(thread, coroutine, suspension) && coinstr_holds_locks(thread))
    coinstr_follow_locks(thread);
  coroutine->writer_nested_address = (uint64_t)nested;
}

// Returns the outermost of them, or NULL.
static coroutine_record *switch_out_nested(struct thread_state *thread,
                                           const coroutine_record *fiber) {
  const coroutine_record *outer = coinstr_current(thread);
  while (outer != fiber && coinstr_runs_on(outer, thread))
    outer = coinstr_outer_of(outer);
  coroutine_record *nested = NULL;
  while (outer == fiber && coinstr_current(thread) != fiber) {
    coroutine_record *innermost = coinstr_current(thread);
    switch_out(thread, innermost, (struct suspension){0}, nested);
    nested = innermost;
  }
  return nested;
}

SLOW_PATH void coinstr_leave_fiber_slowly(struct thread_state *thread, coroutine_record *fiber,
                                          struct stack_mark mark) {
  coinstr_read_clock(thread, true);
  struct suspension suspension = {.awaited = {mark.pc, mark.frame}};
  if (coinstr_hints.exits)
    suspension = (struct suspension){.site = fiber->entry + COINSTR_FIBER_FINAL, .is_final = true};
  if (coinstr_state_of(fiber) == COINSTR_STATE_RUNNING)
    switch_out(thread, fiber, suspension, switch_out_nested(thread, fiber));
  else
    coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
}

SLOW_PATH void coinstr_resume_nested(struct thread_state *thread, coroutine_record *fiber) {
  for (coroutine_record *nested; (nested = (coroutine_record *)fiber->writer_nested_address);
       fiber = nested) {
    fiber->writer_nested_address = 0;
    if (!coinstr_prepare_resume(thread, nested))
      return;
    coinstr_count_wait(thread, nested, false);
    coinstr_resume(thread, nested, 0);
  }
}
