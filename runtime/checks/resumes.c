#include "checks/resumes.h"

#include "checks/findings.h"
#include "core/hooks.h"
#include "store/pools.h"

static void raise_resumed(const struct thread_state *thread, enum coinstr_finding_kind kind,
                          const coroutine_record *coroutine, uint32_t first_call_site,
                          uint32_t call_site) {
  // The winner of a race may have gone on to a later await, which is not the one at fault.
  bool has_moved_on = coinstr_state_of(coroutine) == COINSTR_STATE_SUSPENDED;
  coinstr_raise(thread,
                &(struct occurrence){.kind = kind,
                                     .site = has_moved_on ? coroutine->entry : coroutine->site,
                                     .other_site = first_call_site,
                                     .call_site = call_site,
                                     .id = coroutine->id,
                                     .coroutine = coroutine});
}

// Such a frame does not say yet where to go on, so the jump may crash before it reaches a probe.
static bool is_in_first_slice(const struct thread_state *thread,
                              const coroutine_record *coroutine) {
  return coroutine == coinstr_current(thread) && coroutine->site == coroutine->entry;
}

void coinstr_on_second_resume(struct thread_state *thread, const coroutine_record *coroutine,
                              uint32_t first_call_site, uint32_t second_call_site) {
  bool was_raised_at_call = second_call_site && is_in_first_slice(thread, coroutine);
  if (!was_raised_at_call)
    raise_resumed(thread, COINSTR_FINDING_RESUMED_RUNNING, coroutine, first_call_site,
                  second_call_site);
}

// A scan of every record, which only a program that is about to crash pays for.
static const coroutine_record *find_finished(uint64_t frame) {
  const coroutine_record *found = NULL;
  struct record_walk walk = {.kind = COINSTR_POOL_COROUTINES};
  coinstr_lock();
  for (const coroutine_record *each; (each = coinstr_next_record(&walk));)
    if (each->frame_address == frame && coinstr_state_of(each) == COINSTR_STATE_FINISHED)
      found = each;
  coinstr_unlock();
  return found;
}

SLOW_PATH void coinstr_examine_resume(const struct thread_state *thread, uint64_t frame,
                                      uint32_t site) {
  if (coinstr_may_be_freed(frame) &&
      coinstr_check_freed(thread, frame, site, COINSTR_FINDING_RESUMED_DEAD))
    return;
  if (!((const struct frame_header *)frame)->resume) {
    const coroutine_record *finished = find_finished(frame);
    if (finished)
      raise_resumed(thread, COINSTR_FINDING_RESUMED_FINISHED, finished, 0, site);
  } else if (coinstr_is_current_frame(thread, frame) &&
             is_in_first_slice(thread, coinstr_current(thread))) {
    raise_resumed(thread, COINSTR_FINDING_RESUMED_RUNNING, coinstr_current(thread), 0, site);
  }
}
