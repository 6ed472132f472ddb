// The fast path of each probe. It first tests for anything unusual, and leaves all of that to its
// slow path by a tail call, so that what remains needs no call, lock or stack frame.
#include "graves.h"
#include "handoff.h"
#include "process.h"
#include "slow_paths.h"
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
  if (coinstr_idle_lane)
    coinstr_idle_lane->deadline_ns = 0;
  return true;
}

coroutine_record *COINSTR_PROBE(create)(uint32_t reading, struct coinstr_descriptor *descriptor,
                                        void *frame, uint64_t frame_bytes, void *return_address) {
  struct origin origin = {(uint64_t)__builtin_return_address(0), (uint64_t)return_address};
  struct lane *lane = coinstr_enter();
  if (LIKELY(lane)) {
    struct birth birth = {.entry = PEEK(descriptor->first_site),
                          .origin = coinstr_known_origin(lane, origin),
                          .frame = (uint64_t)frame};
    struct coinstr_totals_record *function = coinstr_own_totals(lane, birth.entry);
    if (LIKELY(function && birth.origin && lane->free_coroutines.head &&
               lane->next_id != lane->id_limit && can_write(lane, lane->next_id) &&
               take_time(lane, reading == COINSTR_SAME_TIME))) {
      coinstr_clear_grave(lane->graves, birth.frame);
      coroutine_record *coroutine = coinstr_create(lane, birth, function);
      coinstr_leave(lane);
      return coroutine;
    }
  } else if (PEEK(coinstr_process.state) == PROCESS_UNTRACED) {
    return NULL;
  }
  return coinstr_create_slowly(lane, descriptor, (uint64_t)frame, frame_bytes, origin);
}

void COINSTR_PROBE(resume)(uint32_t reading, coroutine_record *coroutine) {
  if (is_untraced(coroutine))
    return;
  struct lane *lane = coinstr_enter();
  if (LIKELY(lane && coinstr_state_of(coroutine) == COINSTR_STATE_SUSPENDED &&
             coroutine->tid == lane->shared.tid)) {
    struct coinstr_totals_record *totals = coinstr_own_totals(lane, coinstr_site_of(coroutine));
    if (LIKELY(totals && can_write(lane, coroutine->id) &&
               take_time(lane, is_same_time(lane, reading, coroutine)))) {
      coinstr_resume(lane, coroutine, totals);
      coinstr_leave(lane);
      return;
    }
  }
  coinstr_resume_slowly(lane, coroutine);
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

HOT bool try_to_pause(struct lane *lane, uint32_t reading, coroutine_record *coroutine,
                      struct pause pause, uint64_t target) {
  if (UNLIKELY(!lane || !can_park(lane, target)))
    return false;
  struct coinstr_totals_record *function = can_end_slice(lane, reading, coroutine);
  if (UNLIKELY(!function))
    return false;
  coinstr_park(lane, pause.site, target);
  coinstr_end_slice(lane, coroutine, pause, function);
  coinstr_leave(lane);
  return true;
}

void COINSTR_PROBE(suspend)(uint32_t reading, coroutine_record *coroutine, uint32_t ordinal,
                            uint64_t target, uint64_t first, uint64_t second) {
  if (is_untraced(coroutine))
    return;
  struct lane *lane = coinstr_enter();
  struct pause pause = {coroutine->entry + ordinal, false, first, second};
  if (!try_to_pause(lane, reading, coroutine, pause, target))
    coinstr_suspend_slowly(lane, coroutine, ordinal, target, first, second);
}

void COINSTR_PROBE(finish)(uint32_t reading, coroutine_record *coroutine, uint32_t ordinal,
                           uint64_t target) {
  if (is_untraced(coroutine))
    return;
  struct lane *lane = coinstr_enter();
  struct pause pause = {.site = coroutine->entry + ordinal, .is_final = true};
  if (!try_to_pause(lane, reading, coroutine, pause, target))
    coinstr_finish_slowly(lane, coroutine, ordinal, target);
}

void COINSTR_PROBE(parked)(uint32_t reading, struct coinstr_descriptor *descriptor,
                           uint32_t ordinal, uint64_t target) {
  struct lane *lane = coinstr_enter();
  if (UNLIKELY(!lane))
    return;
  if (UNLIKELY(!can_park(lane, target) || !take_time(lane, reading == COINSTR_SAME_TIME))) {
    coinstr_park_slowly(lane, descriptor, ordinal, target);
    return;
  }
  coinstr_park(lane, 0, target);
  coinstr_leave(lane);
}

void COINSTR_PROBE(decline)(uint32_t reading, coroutine_record *coroutine) {
  if (is_untraced(coroutine))
    return;
  struct lane *lane = coinstr_enter();
  if (LIKELY(lane && coinstr_state_of(coroutine) == COINSTR_STATE_SUSPENDED &&
             coroutine->tid == lane->shared.tid)) {
    struct coinstr_totals_record *totals = coinstr_own_totals(lane, coinstr_site_of(coroutine));
    struct coinstr_totals_record *function = coinstr_own_totals(lane, coroutine->entry);
    if (LIKELY(totals && function && can_write(lane, coroutine->id) &&
               take_time(lane, reading == COINSTR_SAME_TIME))) {
      coinstr_decline(lane, coroutine, totals);
      coinstr_continue_slice(lane, coroutine, function);
      coinstr_leave(lane);
      return;
    }
  }
  coinstr_decline_slowly(lane, coroutine);
}

// The function's totals, if the coroutine is now ready to be destroyed on the fast path.
HOT struct coinstr_totals_record *can_destroy(struct lane *lane, uint32_t reading,
                                              coroutine_record *coroutine, uint32_t final_ordinal) {
  struct coinstr_totals_record *function = NULL;
  if (coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING) {
    if (!lane->held_count && (function = can_end_slice(lane, reading, coroutine))) {
      struct pause end = {.site = coroutine->entry + final_ordinal, .is_final = true};
      coinstr_end_slice(lane, coroutine, end, function);
    }
  } else if (coinstr_state_of(coroutine) != COINSTR_STATE_FREE &&
             take_time(lane, is_same_time(lane, reading, coroutine)) &&
             (coroutine->tid == lane->shared.tid || coroutine->since_ns < lane->shared.now_ns)) {
    function = coinstr_own_totals(lane, coroutine->entry);
  }
  return function;
}

void COINSTR_PROBE(destroy)(uint32_t reading, coroutine_record *coroutine, uint32_t final_ordinal) {
  if (is_untraced(coroutine))
    return;
  struct lane *lane = coinstr_enter();
  if (LIKELY(lane && can_write(lane, coroutine->id) &&
             (lane->free_coroutines.count | lane->free_labels.count) < FREE_LIMIT)) {
    struct coinstr_totals_record *function = can_destroy(lane, reading, coroutine, final_ordinal);
    if (LIKELY(function)) {
      coinstr_destroy(lane, coroutine, coinstr_bury(lane, coroutine), function);
      coinstr_leave(lane);
      return;
    }
  }
  coinstr_destroy_slowly(lane, coroutine, final_ordinal);
}

// A call alone starts no trace: the coroutine may be uninstrumented.
HOT void probe_call(uint32_t reading, struct coinstr_descriptor *descriptor, uint64_t frame,
                    bool destroys) {
  struct lane *lane = coinstr_enter();
  if (UNLIKELY(!lane) && PEEK(coinstr_process.state) != PROCESS_TRACING)
    return;
  uint32_t call_site = PEEK(descriptor->first_site);
  if (UNLIKELY(
          !lane || !call_site ||
          (destroys ? coinstr_may_be_dead(lane, frame) : coinstr_may_not_resume(lane, frame)))) {
    coinstr_call_slowly(lane, descriptor, frame, destroys);
    return;
  }
  if (destroys)
    coinstr_doom(lane, frame, call_site);
  coinstr_hand_off(lane, frame, call_site, reading == COINSTR_SAME_TIME);
  coinstr_leave(lane);
}

void COINSTR_PROBE(call_resume)(uint32_t reading, struct coinstr_descriptor *descriptor,
                                void *frame) {
  probe_call(reading, descriptor, (uint64_t)frame, false);
}

void COINSTR_PROBE(call_destroy)(uint32_t reading, struct coinstr_descriptor *descriptor,
                                 void *frame) {
  probe_call(reading, descriptor, (uint64_t)frame, true);
}
