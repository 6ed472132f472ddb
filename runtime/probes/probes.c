// The fast path of each probe. It first tests for anything unusual, and leaves all of that to its
// slow path by a tail call, so that what remains needs no call or lock.
#include "probes/fast_paths.h"
#include "probes/slow_paths.h"
#include "process/process.h"

// The body stands apart, so that an untraced coroutine does not pay for saving its registers.
#define COROUTINE_PROBE(name, parameters, arguments)                                               \
  static __attribute__((noinline)) void name parameters;                                           \
  void COINSTR_PROBE(name) parameters {                                                            \
    if (!is_untraced(coroutine))                                                                   \
      name arguments;                                                                              \
  }                                                                                                \
  static void name parameters

// A slice that the compiler has proved to take no time never goes on the lane's stack.
HOT coroutine_record *create(uint32_t reading, struct coinstr_descriptor *descriptor,
                             uint64_t frame, uint64_t frame_bytes, struct origin origin,
                             bool suspends) {
  if (UNLIKELY(coinstr_is_disabled))
    return NULL;
  struct lane *lane = coinstr_enter();
  uint32_t entry = PEEK(descriptor->first_site);
  struct birth birth = {.entry = entry,
                        .origin = lane ? coinstr_known_origin(lane, origin, entry) : 0,
                        .frame = frame};
  struct coinstr_totals_record *function = lane ? can_create(lane, reading, birth) : NULL;
  if (UNLIKELY(!function))
    return (suspends ? coinstr_create_suspended_slowly
                     : coinstr_create_slowly)(lane, descriptor, frame, frame_bytes, origin);
  coinstr_clear_grave(lane->graves, frame);
  coroutine_record *coroutine = NULL;
  if (suspends) {
    coroutine = coinstr_pop_free(&lane->free_coroutines);
    uint32_t version = coinstr_begin_change(coroutine);
    coinstr_enter_new(lane, coroutine, birth, function);
    coroutine->tid = lane->shared.tid;
    coinstr_leave_slice(lane, coroutine, (struct pause){.site = birth.entry + INITIAL_ORDINAL}, 0,
                        function);
    coinstr_end_change(coroutine, version);
    coinstr_park(lane, 0, 0);
  } else {
    coroutine = coinstr_create(lane, birth, function);
  }
  coinstr_leave(lane);
  return coroutine;
}

coroutine_record *COINSTR_PROBE(create)(uint32_t reading, struct coinstr_descriptor *descriptor,
                                        void *frame, uint64_t frame_bytes, void *return_address) {
  struct origin origin = {(uint64_t)__builtin_return_address(0), (uint64_t)return_address};
  return create(reading, descriptor, (uint64_t)frame, frame_bytes, origin, false);
}

coroutine_record *COINSTR_PROBE(create_suspend)(uint32_t reading,
                                                struct coinstr_descriptor *descriptor, void *frame,
                                                uint64_t frame_bytes, void *return_address) {
  struct origin origin = {(uint64_t)__builtin_return_address(0), (uint64_t)return_address};
  return create(reading, descriptor, (uint64_t)frame, frame_bytes, origin, true);
}

COROUTINE_PROBE(resume, (uint32_t reading, coroutine_record *coroutine), (reading, coroutine)) {
  struct lane *lane = coinstr_enter();
  struct coinstr_totals_record *totals = lane ? can_resume(lane, reading, coroutine) : NULL;
  if (UNLIKELY(!totals)) {
    coinstr_resume_slowly(lane, coroutine);
    return;
  }
  coinstr_resume(lane, coroutine, totals);
  coinstr_leave(lane);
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

COROUTINE_PROBE(suspend,
                (uint32_t reading, coroutine_record *coroutine, uint32_t ordinal, uint64_t target,
                 uint64_t first, uint64_t second),
                (reading, coroutine, ordinal, target, first, second)) {
  struct lane *lane = coinstr_enter();
  struct pause pause = {coroutine->entry + ordinal, false, first, second};
  if (!try_to_pause(lane, reading, coroutine, pause, target))
    coinstr_suspend_slowly(lane, coroutine, ordinal, target, first, second);
}

COROUTINE_PROBE(finish,
                (uint32_t reading, coroutine_record *coroutine, uint32_t ordinal, uint64_t target),
                (reading, coroutine, ordinal, target)) {
  struct lane *lane = coinstr_enter();
  struct pause pause = {.site = coroutine->entry + ordinal, .is_final = true};
  if (!try_to_pause(lane, reading, coroutine, pause, target))
    coinstr_finish_slowly(lane, coroutine, ordinal, target);
}

HOT bool try_to_resume_and_pause(struct lane *lane, uint32_t reading, coroutine_record *coroutine,
                                 struct pause pause, uint64_t target) {
  if (UNLIKELY(!lane || !can_park(lane, target)))
    return false;
  struct coinstr_totals_record *function = coinstr_own_totals(lane, coroutine->entry);
  struct coinstr_totals_record *totals = function ? can_resume(lane, reading, coroutine) : NULL;
  if (UNLIKELY(!totals))
    return false;
  uint32_t version = coinstr_begin_change(coroutine);
  coinstr_enter_again(lane, coroutine, totals);
  coinstr_leave_slice(lane, coroutine, pause, 0, function);
  coinstr_end_change(coroutine, version);
  coinstr_park(lane, pause.site, target);
  coinstr_leave(lane);
  return true;
}

static __attribute__((noinline)) void resume_then_suspend(struct lane *lane,
                                                          coroutine_record *coroutine,
                                                          uint32_t ordinal, uint64_t target,
                                                          uint64_t first, uint64_t second) {
  coinstr_resume_slowly(lane, coroutine);
  COINSTR_PROBE(suspend)(COINSTR_SAME_TIME, coroutine, ordinal, target, first, second);
}

COROUTINE_PROBE(resume_suspend,
                (uint32_t reading, coroutine_record *coroutine, uint32_t ordinal, uint64_t target,
                 uint64_t first, uint64_t second),
                (reading, coroutine, ordinal, target, first, second)) {
  struct lane *lane = coinstr_enter();
  struct pause pause = {coroutine->entry + ordinal, false, first, second};
  if (!try_to_resume_and_pause(lane, reading, coroutine, pause, target))
    resume_then_suspend(lane, coroutine, ordinal, target, first, second);
}

static __attribute__((noinline)) void resume_then_finish(struct lane *lane,
                                                         coroutine_record *coroutine,
                                                         uint32_t ordinal, uint64_t target) {
  coinstr_resume_slowly(lane, coroutine);
  COINSTR_PROBE(finish)(COINSTR_SAME_TIME, coroutine, ordinal, target);
}

COROUTINE_PROBE(resume_finish,
                (uint32_t reading, coroutine_record *coroutine, uint32_t ordinal, uint64_t target),
                (reading, coroutine, ordinal, target)) {
  struct lane *lane = coinstr_enter();
  struct pause pause = {.site = coroutine->entry + ordinal, .is_final = true};
  if (!try_to_resume_and_pause(lane, reading, coroutine, pause, target))
    resume_then_finish(lane, coroutine, ordinal, target);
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

COROUTINE_PROBE(decline, (uint32_t reading, coroutine_record *coroutine), (reading, coroutine)) {
  struct lane *lane = coinstr_enter();
  struct coinstr_totals_record *function = lane ? coinstr_own_totals(lane, coroutine->entry) : NULL;
  struct coinstr_totals_record *totals = function ? can_resume(lane, reading, coroutine) : NULL;
  if (UNLIKELY(!totals)) {
    coinstr_decline_slowly(lane, coroutine);
    return;
  }
  coinstr_decline(lane, coroutine, totals);
  coinstr_continue_slice(lane, coroutine, function);
  coinstr_leave(lane);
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

COROUTINE_PROBE(destroy, (uint32_t reading, coroutine_record *coroutine, uint32_t final_ordinal),
                (reading, coroutine, final_ordinal)) {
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
  if (UNLIKELY(coinstr_is_disabled))
    return;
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
