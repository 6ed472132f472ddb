#include "probes/slow_paths.h"

#include "findings/graves.h"
#include "findings/locks.h"
#include "probes/handoff.h"
#include "probes/lifecycle.h"
#include "process/process.h"
#include "storage/sites.h"

// A probe that got no lane still keeps the coroutine's state true, or it would pass for a leak.
static void set_place_unseen(coroutine_record *coroutine, enum coinstr_state state, uint32_t site) {
  if (coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING)
    return; // It is on a lane's stack, which only that lane may change.
  uint32_t version = coinstr_begin_change(coroutine);
  coroutine->place = coinstr_place(state, site);
  coroutine->awaited[0] = coroutine->awaited[1] = 0;
  coinstr_end_change(coroutine, version);
}

coroutine_record *coinstr_create_slowly(struct lane *lane, struct coinstr_descriptor *descriptor,
                                        uint64_t frame, uint64_t frame_bytes,
                                        struct origin origin) {
  struct visit visit;
  bool has_lane = coinstr_begin_visit(&visit, lane);
  if (ACQUIRE(coinstr_process.state) == PROCESS_TRACING)
    coinstr_clear_grave(coinstr_process.graves, frame);
  if (!has_lane) {
    coinstr_count_loss(COINSTR_LOST_COROUTINES, 1);
    return NULL;
  }
  coinstr_take_time(&visit);
  uint32_t entry = coinstr_register_sites(descriptor, frame_bytes);
  struct birth birth = {
      .entry = entry, .origin = coinstr_record_origin(visit.lane, origin, entry), .frame = frame};
  coroutine_record *coroutine = coinstr_visit_create(&visit, birth);
  coinstr_end_visit(&visit);
  return coroutine;
}

coroutine_record *coinstr_create_suspended_slowly(struct lane *lane,
                                                  struct coinstr_descriptor *descriptor,
                                                  uint64_t frame, uint64_t frame_bytes,
                                                  struct origin origin) {
  coroutine_record *coroutine = coinstr_create_slowly(lane, descriptor, frame, frame_bytes, origin);
  COINSTR_PROBE(suspend)(COINSTR_SAME_TIME, coroutine, INITIAL_ORDINAL, 0, 0, 0);
  return coroutine;
}

void coinstr_resume_slowly(struct lane *lane, coroutine_record *coroutine) {
  struct visit visit;
  if (!coinstr_begin_timed_visit(&visit, lane, COINSTR_LOST_PROBES))
    return;
  coinstr_visit_resume(&visit, coroutine);
  coinstr_end_visit(&visit);
}

static void check_and_park(struct lane *lane, uint32_t site, uint64_t target) {
  if (lane->held_count && target == COINSTR_NOT_PARKED)
    coinstr_note_locks(lane, site);
  else if (lane->held_count)
    coinstr_check_locks(lane, site);
  if (target > COINSTR_NOT_PARKED && coinstr_may_not_resume(lane, target))
    coinstr_check_resume(lane, target, site);
  coinstr_park(lane, site, target);
}

static void pause_slowly(struct lane *lane, coroutine_record *coroutine, struct pause pause,
                         uint64_t target) {
  struct visit visit;
  if (!coinstr_begin_timed_visit(&visit, lane, COINSTR_LOST_PROBES)) {
    set_place_unseen(coroutine, pause.is_final ? COINSTR_STATE_FINISHED : COINSTR_STATE_SUSPENDED,
                     pause.site);
    return;
  }
  if (coinstr_visit_pause(&visit, coroutine, pause))
    check_and_park(visit.lane, pause.site, target);
  coinstr_end_visit(&visit);
}

void coinstr_suspend_slowly(struct lane *lane, coroutine_record *coroutine, uint32_t ordinal,
                            uint64_t target, uint64_t first, uint64_t second) {
  pause_slowly(lane, coroutine, (struct pause){coroutine->entry + ordinal, false, first, second},
               target);
}

void coinstr_finish_slowly(struct lane *lane, coroutine_record *coroutine, uint32_t ordinal,
                           uint64_t target) {
  pause_slowly(lane, coroutine,
               (struct pause){.site = coroutine->entry + ordinal, .is_final = true}, target);
}

void coinstr_park_slowly(struct lane *lane, const struct coinstr_descriptor *descriptor,
                         uint32_t ordinal, uint64_t target) {
  struct visit visit;
  if (!coinstr_begin_visit(&visit, lane))
    return;
  lane = visit.lane;
  uint32_t entry = PEEK(descriptor->first_site);
  uint32_t site = entry ? entry + ordinal : 0;
  coinstr_take_time_for(&visit, (struct tenant){coinstr_current(lane), site});
  check_and_park(lane, site, target);
  coinstr_end_visit(&visit);
}

void coinstr_decline_slowly(struct lane *lane, coroutine_record *coroutine) {
  struct visit visit;
  if (!coinstr_begin_visit(&visit, lane)) {
    coinstr_count_loss(COINSTR_LOST_PROBES, 1);
    return;
  }
  coinstr_take_time_for(&visit, (struct tenant){coroutine, coinstr_site_of(coroutine)});
  coinstr_visit_decline(&visit, coroutine);
  coinstr_end_visit(&visit);
}

void coinstr_destroy_slowly(struct lane *lane, coroutine_record *coroutine,
                            uint32_t final_ordinal) {
  struct visit visit;
  if (!coinstr_begin_timed_visit(&visit, lane, COINSTR_LOST_PROBES)) {
    set_place_unseen(coroutine, COINSTR_STATE_FREE, 0);
    return;
  }
  struct pause end = {.site = coroutine->entry + final_ordinal, .is_final = true};
  if (coinstr_visit_pause(&visit, coroutine, end) && visit.lane->held_count)
    coinstr_check_locks(visit.lane, end.site);
  if (coinstr_state_of(coroutine) != COINSTR_STATE_FREE)
    coinstr_visit_destroy(&visit, coroutine, coinstr_bury(visit.lane, coroutine));
  coinstr_end_visit(&visit);
}

void coinstr_call_slowly(struct lane *lane, struct coinstr_descriptor *descriptor, uint64_t frame,
                         bool destroys) {
  struct visit visit;
  if (!coinstr_begin_visit(&visit, lane))
    return;
  lane = visit.lane;
  coinstr_take_time(&visit);
  uint32_t call_site = coinstr_register_sites(descriptor, 0);
  if (destroys) {
    coinstr_check_destroy(lane, frame, call_site);
    coinstr_doom(lane, frame, call_site);
  } else if (coinstr_may_not_resume(lane, frame)) {
    coinstr_check_resume(lane, frame, call_site);
  }
  coinstr_hand_off(lane, call_site ? frame : 0, call_site, false);
  coinstr_end_visit(&visit);
}
