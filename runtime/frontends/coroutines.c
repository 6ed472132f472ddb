// The probes of C++20 coroutines. Each notes one fact, through a transition of the core.
#include "checks/endings.h"
#include "checks/locks.h"
#include "checks/resumes.h"
#include "core/known_origins.h"
#include "core/transitions.h"
#include "process/threads.h"
#include "store/sites.h"

// Counts a probe that got no thread state. The coroutine's own state is still kept true, unless it
// is running, and so on a stack that only its thread may change.
static SLOW_PATH void lose_probe(coroutine_record *coroutine, enum coinstr_state state,
                                 uint32_t site) {
  enum coinstr_state before = coinstr_state_of(coroutine);
  if (before == COINSTR_STATE_FREE)
    return;
  coinstr_count_loss(COINSTR_LOST_PROBES, 1);
  if (before != COINSTR_STATE_RUNNING && state != COINSTR_STATE_RUNNING)
    coinstr_set_state_unseen(coroutine, state, site);
}

// Begins a probe that brings the coroutine into `state`, at the site with that ordinal.
HOT struct thread_state *enter_for(coroutine_record *coroutine, enum coinstr_state state,
                                   uint32_t ordinal) {
  struct thread_state *thread = coinstr_enter();
  if (UNLIKELY(!thread) && !coinstr_is_disabled)
    lose_probe(coroutine, state, coroutine->entry + ordinal);
  return thread;
}

// `thread` may be NULL.
static SLOW_PATH coroutine_record *lose_coroutine(struct thread_state *thread, uint64_t frame) {
  coinstr_count_loss(COINSTR_LOST_COROUTINES, 1);
  if (coinstr_freed_frames)
    coinstr_mark_allocated(frame);
  if (thread) {
    coinstr_read_clock(thread, false); // The next probe may count on that.
    coinstr_leave(thread);
  }
  return &coinstr_shared->untraced;
}

// For a function or a creating call that is new. Returns the function's totals, or NULL if there is
// no room for it.
static SLOW_PATH struct totals *prepare_creation(struct thread_state *thread,
                                                 struct coinstr_descriptor *descriptor,
                                                 uint64_t frame_bytes, struct origin origin) {
  uint32_t entry = coinstr_is_set_up(thread) ? coinstr_register_sites(descriptor, frame_bytes) : 0;
  if (!entry || !coinstr_cover_function(thread, entry))
    return NULL;
  coinstr_find_origin(thread, entry, origin);
  return thread->totals[entry];
}

HOT coroutine_record *create(uint64_t reading, struct coinstr_descriptor *descriptor,
                             uint64_t frame, uint64_t frame_bytes, struct origin origin,
                             bool suspends) {
  struct thread_state *thread = coinstr_enter();
  if (UNLIKELY(!thread))
    return coinstr_is_disabled ? &coinstr_shared->untraced : lose_coroutine(NULL, frame);
  struct totals *function = coinstr_find_totals(thread, PEEK(descriptor->first_site));
  if (UNLIKELY(!function || !coinstr_is_latest_origin(function, origin)) &&
      !(function = prepare_creation(thread, descriptor, frame_bytes, origin)))
    return lose_coroutine(thread, frame);
  coinstr_mark_allocated(frame);
  struct creation creation = {PEEK(descriptor->first_site), function, frame, COINSTR_CONTEXT_NONE};
  coroutine_record *coroutine = coinstr_create(thread, reading, creation, suspends);
  if (UNLIKELY(!coroutine))
    return lose_coroutine(thread, 0);
  coinstr_leave(thread);
  return coroutine;
}

coroutine_record *COINSTR_PROBE(create)(uint64_t reading, struct coinstr_descriptor *descriptor,
                                        void *frame, uint64_t frame_bytes, void *return_address) {
  struct origin origin = {(uint64_t)__builtin_return_address(0), (uint64_t)return_address};
  return create(reading, descriptor, (uint64_t)frame, frame_bytes, origin, false);
}

coroutine_record *COINSTR_PROBE(create_suspend)(uint64_t reading,
                                                struct coinstr_descriptor *descriptor, void *frame,
                                                uint64_t frame_bytes, void *return_address) {
  struct origin origin = {(uint64_t)__builtin_return_address(0), (uint64_t)return_address};
  return create(reading, descriptor, (uint64_t)frame, frame_bytes, origin, true);
}

void COINSTR_PROBE(resume)(uint64_t reading, coroutine_record *coroutine) {
  struct thread_state *thread = enter_for(coroutine, COINSTR_STATE_RUNNING, 0);
  if (UNLIKELY(!thread))
    return;
  if (LIKELY(coinstr_prepare_resume(thread, coroutine))) {
    coinstr_land_and_count(thread, coroutine, reading);
    coinstr_resume(thread, coroutine, thread->jump_call_site);
  }
  coinstr_leave(thread);
}

HOT void note_transfer(struct thread_state *thread, uint64_t target, uint32_t site) {
  if (!coinstr_is_address(target))
    return;
  coinstr_note_jump(thread, target, COINSTR_BY_TRANSFER);
  if (UNLIKELY(coinstr_may_have_ended(target)))
    coinstr_examine_resume(thread, target, site);
}

// Each probe that ends a slice. If `resumes`, it also begins it.
HOT void leave_slice(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal,
                     struct suspension suspension, const void *target, bool resumes) {
  struct thread_state *thread = enter_for(
      coroutine, suspension.is_final ? COINSTR_STATE_FINISHED : COINSTR_STATE_SUSPENDED, ordinal);
  if (UNLIKELY(!thread))
    return;
  suspension.site = coroutine->entry + ordinal;
  bool has_left = false;
  if (resumes) {
    if ((has_left = coinstr_prepare_resume(thread, coroutine))) {
      coinstr_land_and_count(thread, coroutine, reading);
      coinstr_resume_and_suspend(thread, coroutine, thread->jump_call_site, suspension);
    }
  } else {
    has_left = coinstr_suspend(thread, coroutine, reading, suspension);
  }
  if (LIKELY(has_left)) {
    if (coinstr_holds_locks(thread))
      coinstr_follow_locks(thread);
    note_transfer(thread, (uint64_t)target, suspension.site);
  }
  coinstr_leave(thread);
}

void COINSTR_PROBE(suspend)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal,
                            const void *first, const void *second) {
  struct suspension suspension = {.calls_await_suspend = true,
                                  .awaited = {(uint64_t)first, (uint64_t)second}};
  leave_slice(reading, coroutine, ordinal, suspension, NULL, false);
}

void COINSTR_PROBE(finish)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal) {
  struct suspension suspension = {.is_final = true, .calls_await_suspend = true};
  leave_slice(reading, coroutine, ordinal, suspension, NULL, false);
}

void COINSTR_PROBE(suspend_parked)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal,
                                   const void *first, const void *second, const void *target) {
  leave_slice(reading, coroutine, ordinal,
              (struct suspension){.awaited = {(uint64_t)first, (uint64_t)second}}, target, false);
}

void COINSTR_PROBE(yield)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal) {
  leave_slice(reading, coroutine, ordinal, (struct suspension){0}, NULL, false);
}

void COINSTR_PROBE(finish_parked)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal,
                                  const void *target) {
  leave_slice(reading, coroutine, ordinal, (struct suspension){.is_final = true}, target, false);
}

void COINSTR_PROBE(resume_suspend)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal,
                                   const void *first, const void *second, const void *target) {
  leave_slice(reading, coroutine, ordinal,
              (struct suspension){.awaited = {(uint64_t)first, (uint64_t)second}}, target, true);
}

void COINSTR_PROBE(resume_yield)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal) {
  leave_slice(reading, coroutine, ordinal, (struct suspension){0}, NULL, true);
}

void COINSTR_PROBE(resume_finish)(uint64_t reading, coroutine_record *coroutine, uint32_t ordinal,
                                  const void *target) {
  leave_slice(reading, coroutine, ordinal, (struct suspension){.is_final = true}, target, true);
}

// The thread state's own note of the site is gone if await_suspend has run another coroutine.
HOT uint32_t site_in(const struct coinstr_descriptor *descriptor, uint32_t ordinal) {
  uint32_t entry = PEEK(descriptor->first_site);
  return entry ? entry + ordinal : 0;
}

void COINSTR_PROBE(parked)(uint64_t reading, struct coinstr_descriptor *descriptor,
                           uint32_t ordinal, const void *target) {
  struct thread_state *thread = coinstr_try_enter();
  if (UNLIKELY(!thread))
    return;
  if (reading != COINSTR_SAME_TIME && !coinstr_read_clock_quickly(thread))
    coinstr_read_clock_for(
        thread, (struct time_owner){coinstr_current(thread), site_in(descriptor, ordinal), false});
  if (coinstr_holds_locks(thread))
    coinstr_check_locks(thread, site_in(descriptor, ordinal));
  thread->record.suspending_site &= ~(uint32_t)COINSTR_SITE_MASK;
  if (target)
    note_transfer(thread, (uint64_t)target, site_in(descriptor, ordinal));
  coinstr_leave(thread);
}

void COINSTR_PROBE(decline)(uint64_t reading, coroutine_record *coroutine) {
  struct thread_state *thread = enter_for(coroutine, COINSTR_STATE_RUNNING, 0);
  if (UNLIKELY(!thread))
    return;
  if (reading != COINSTR_SAME_TIME && !coinstr_read_clock_quickly(thread))
    coinstr_read_clock_for(thread, (struct time_owner){coroutine, coroutine->site, false});
  coinstr_decline(thread, coroutine);
  coinstr_leave(thread);
}

void COINSTR_PROBE(destroy)(uint64_t reading, coroutine_record *coroutine, uint32_t final_ordinal) {
  // It has run to its end, and its final suspension was ready.
  if (coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING) {
    COINSTR_PROBE(finish_parked)(reading, coroutine, final_ordinal, NULL);
    reading = COINSTR_SAME_TIME;
  }
  struct thread_state *thread = enter_for(coroutine, COINSTR_STATE_FREE, 0);
  if (UNLIKELY(!thread))
    return;
  if (LIKELY(coinstr_prepare_destroy(thread, coroutine))) {
    coinstr_land(thread, coroutine, reading);
    uint32_t call_site = coinstr_mark_freed(coroutine, thread->jump_call_site);
    coinstr_note_ending(thread, coroutine, call_site);
    coinstr_destroy(thread, coroutine, call_site);
  }
  coinstr_leave(thread);
}

static NOINLINE void examine_call(struct coinstr_descriptor *descriptor, uint64_t frame,
                                  bool destroys) {
  // A call alone starts no trace: the coroutine may be uninstrumented.
  struct thread_state *thread = coinstr_is_tracing() ? coinstr_enter() : NULL;
  if (!thread)
    return;
  uint32_t call_site = coinstr_register_sites(descriptor, 0);
  if (destroys) {
    if (coinstr_may_be_freed(frame))
      coinstr_check_freed(thread, frame, call_site, COINSTR_FINDING_DESTROYED_DEAD);
    coinstr_mark_destroying(frame, call_site);
  } else if (coinstr_is_address(frame)) {
    coinstr_examine_resume(thread, frame, call_site);
  }
  coinstr_note_jump(thread, frame, call_site);
  thread->reuses_left = 0;
  coinstr_leave(thread);
}

// This changes nothing that a signal handler's probes could find half done, so it need not enter.
HOT void note_call(uint64_t reading, struct coinstr_descriptor *descriptor, uint64_t frame,
                   bool destroys) {
  struct thread_state *thread = coinstr_this_thread;
  uint32_t call_site = PEEK(descriptor->first_site);
  if (UNLIKELY(!thread->is_idle || !call_site ||
               (destroys
                    ? coinstr_is_address(frame) && coinstr_may_be_freed(frame)
                    : coinstr_is_address(frame) && (coinstr_may_have_ended(frame) ||
                                                    coinstr_is_current_frame(thread, frame))))) {
    if (!coinstr_is_disabled)
      examine_call(descriptor, frame, destroys);
    return;
  }
  if (destroys)
    coinstr_mark_destroying(frame, call_site);
  thread->reuses_left -= reading;
  coinstr_note_jump(thread, frame, call_site);
}

void COINSTR_PROBE(call_resume)(uint64_t reading, struct coinstr_descriptor *descriptor,
                                void *frame) {
  note_call(reading, descriptor, (uint64_t)frame, false);
}

void COINSTR_PROBE(call_destroy)(uint64_t reading, struct coinstr_descriptor *descriptor,
                                 void *frame) {
  note_call(reading, descriptor, (uint64_t)frame, true);
}
