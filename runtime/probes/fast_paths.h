// The tests by which a probe learns whether it may take its fast path.
#ifndef COINSTR_FAST_PATHS_H
#define COINSTR_FAST_PATHS_H

#include "findings/graves.h"
#include "probes/handoff.h"
#include "probes/transitions.h"
#include "process/process.h"
#include "trace_clock.h"

// Sets the lane's time, unless that is past the epoch. Where the cycle counter is not used, the
// reading is 0, and fails the test too.
HOT bool take_time(struct lane *lane, bool is_same_time) {
  if (is_same_time)
    return LIKELY(lane->deadline_ns);
  uint64_t now = coinstr_ticks_to_ns(&lane->clock, coinstr_ticks());
  if (UNLIKELY(now < lane->shared.now_ns || now >= lane->deadline_ns))
    return false;
  lane->shared.now_ns = now;
  lane->handoff.reuses_left = REUSES_PER_READING;
  return true;
}

// At the start of a frame's resume or destroy function, a handoff to it may bring a reading.
HOT bool is_same_time(struct lane *lane, uint32_t reading, const coroutine_record *coroutine) {
  if (reading == COINSTR_SAME_AS_ON_ENTRY)
    return lane->handoff.frame == coroutine->frame_address && lane->handoff.reuses_left-- > 0;
  return reading == COINSTR_SAME_TIME;
}

HOT bool can_write(const struct lane *lane, uint64_t id) {
  return coinstr_history_has_room(lane) && coinstr_history_knows_id(lane, id);
}

// An untraced coroutine's probe takes no time, so the next must not count on its reading.
HOT bool is_untraced(const coroutine_record *coroutine) {
  if (LIKELY(coroutine))
    return false;
  if (!coinstr_is_disabled)
    coinstr_forget_reading();
  return true;
}

// The function's totals, if the coroutine can be created on the fast path.
HOT struct coinstr_totals_record *can_create(struct lane *lane, uint32_t reading,
                                             struct birth birth) {
  struct coinstr_totals_record *function = coinstr_own_totals(lane, birth.entry);
  bool can = function && birth.origin && lane->free_coroutines.head &&
             lane->next_id != lane->id_limit && can_write(lane, lane->next_id) &&
             take_time(lane, reading == COINSTR_SAME_TIME);
  return LIKELY(can) ? function : NULL;
}

// The totals of its site, if the coroutine can be resumed on the fast path.
HOT struct coinstr_totals_record *can_resume(struct lane *lane, uint32_t reading,
                                             const coroutine_record *coroutine) {
  if (UNLIKELY(coinstr_state_of(coroutine) != COINSTR_STATE_SUSPENDED ||
               coroutine->tid != lane->shared.tid))
    return NULL;
  struct coinstr_totals_record *totals = coinstr_own_totals(lane, coinstr_site_of(coroutine));
  bool can = totals && can_write(lane, coroutine->id) &&
             take_time(lane, is_same_time(lane, reading, coroutine));
  return LIKELY(can) ? totals : NULL;
}

HOT bool can_park(const struct lane *lane, uint64_t target) {
  return !lane->held_count &&
         (target <= COINSTR_NOT_PARKED ||
          (!coinstr_may_be_dead(lane, target) && ((const struct frame_header *)target)->resume));
}

// The function's totals, if the coroutine's slice can end on the fast path.
HOT struct coinstr_totals_record *can_end_slice(struct lane *lane, uint32_t reading,
                                                const coroutine_record *coroutine) {
  struct coinstr_totals_record *function = coinstr_own_totals(lane, coroutine->entry);
  bool can = coinstr_current(lane) == coroutine && coinstr_history_has_room(lane) &&
             take_time(lane, reading == COINSTR_SAME_TIME) &&
             coinstr_run_so_far(lane, coroutine) < lane->long_slice_ns;
  return LIKELY(can) ? function : NULL;
}

#endif
