// Each change of a coroutine's state, written once for fast and slow paths alike. None can fail or
// wait: the caller has set the lane's time, and has found the totals and room for the events.
#ifndef COINSTR_TRANSITIONS_H
#define COINSTR_TRANSITIONS_H

#include "findings/stalls.h"
#include "probes/coroutine.h"
#include "probes/labels.h"
#include "storage/history.h"
#include "storage/totals.h"

HOT void coinstr_push(struct lane *lane, coroutine_record *coroutine, uint32_t site) {
  coroutine->place = coinstr_place(COINSTR_STATE_RUNNING, site);
  coroutine->tid = lane->shared.tid;
  coroutine->since_ns = lane->shared.now_ns;
  coroutine->outer_address = lane->shared.current_address;
  if (!coroutine->outer_address)
    lane->chain.outermost = coroutine;
  lane->shared.current_address = (uint64_t)coroutine;
  lane->shared.suspending_site = 0;
}

// The lane's run time grows only as slices end, so nested ones drop out of the difference.
HOT void coinstr_begin_slice(struct lane *lane, coroutine_record *coroutine, uint32_t site) {
  coroutine->mark_ns = lane->shared.now_ns - lane->shared.run_ns;
  coinstr_push(lane, coroutine, site);
}

// Fan-out, as in when_all, shows in no awaiter. A direct await needs no such note.
HOT void coinstr_note_starter(const struct lane *lane, coroutine_record *coroutine,
                              bool is_started) {
  if (UNLIKELY(is_started && lane->last.how == COINSTR_EVENT_SUSPEND && lane->last.record)) {
    coroutine->creator_address = (uint64_t)lane->last.record;
    coroutine->starter_version = (uint16_t)(PEEK(lane->last.record->version) | 1);
  }
}

struct birth {
  uint32_t entry;
  uint32_t origin;
  uint64_t frame;
  enum coinstr_context_kind context_kind;
};

// The three functions named `enter` or `leave` are the halves of a slice, less the lane's stack.
// They are for use between coinstr_begin_change and coinstr_end_change.

// Needs a free ID.
HOT void coinstr_enter_new(struct lane *lane, coroutine_record *coroutine, struct birth birth,
                           struct coinstr_totals_record *function) {
  const coroutine_record *creator = coinstr_current(lane);
  uint64_t id = lane->next_id++;
  coroutine->id = id;
  coroutine->entry = birth.entry;
  coroutine->origin = birth.origin;
  coroutine->context_kind = (uint16_t)birth.context_kind;
  coroutine->starter_version = 0;
  coroutine->frame_address = birth.frame;
  coroutine->born_ns = lane->shared.now_ns;
  coroutine->creator_address = (uint64_t)creator;
  coroutine->creator_id = creator ? creator->id : 0;
  coroutine->label_address = creator ? creator->label_address : 0;
  coroutine->call_site = 0;
  coinstr_share_label(coroutine->label_address);
  coinstr_note_starter(lane, coroutine, lane->shared.suspending_site);
  if (!creator)
    coinstr_begin_chain(lane);
  lane->handoff.frame = 0;
  function->created++;
  coinstr_write_event(lane, COINSTR_EVENT_CREATE, birth.entry, id, 4, COUNTED);
}

// `totals` are those of the site where it is suspended.
HOT void coinstr_enter_again(struct lane *lane, coroutine_record *coroutine,
                             struct coinstr_totals_record *totals) {
  uint32_t site = coinstr_site_of(coroutine);
  uint64_t waited_ns = lane->shared.now_ns - coroutine->since_ns;
  coinstr_add_time(&totals->times, coinstr_bucket_of(waited_ns), waited_ns);

  bool is_handed_off = lane->handoff.frame == coroutine->frame_address;
  uint32_t call_site = is_handed_off ? lane->handoff.call_site : 0;
  lane->handoff.frame = 0;
  coroutine->call_site = call_site;
  enum coinstr_event_kind kind = COINSTR_EVENT_RESUME;
  if (is_handed_off)
    kind = call_site ? COINSTR_EVENT_RESUME_CALLED : COINSTR_EVENT_RESUME_TRANSFER;
  if (!coinstr_current(lane))
    coinstr_follow_chain(lane, coroutine, kind == COINSTR_EVENT_RESUME_TRANSFER);
  if (coinstr_is_unstarted(coroutine))
    coinstr_note_starter(lane, coroutine,
                         lane->shared.suspending_site || kind == COINSTR_EVENT_RESUME_TRANSFER);
  if (call_site && UNLIKELY(call_site != lane->call_site)) {
    lane->call_site = call_site;
    coinstr_write_event(lane, COINSTR_EVENT_CALLER, call_site, 0, 0, 0);
  }
  coinstr_write_event(lane, kind, site, coroutine->id, 4, COUNTED);
}

// The usual await, of a child that has just been made, is recognised here and so reaches the
// history. The reader matches all others, among the live coroutines.
HOT bool coinstr_awaits_last(const struct lane *lane, const coroutine_record *coroutine,
                             uint64_t first, uint64_t second) {
  if (lane->last.creator_id != coroutine->id)
    return false;
  const coroutine_record *child = lane->last.record;
  return (coinstr_points_at(first, child) || coinstr_points_at(second, child)) &&
         child->id == lane->shared.last_suspended_id;
}

struct pause {
  uint32_t site;
  bool is_final;
  uint64_t first; // The record's `awaited` words.
  uint64_t second;
};

HOT void coinstr_leave_slice(struct lane *lane, coroutine_record *coroutine, struct pause pause,
                             uint64_t ran_ns, struct coinstr_totals_record *function) {
  unsigned bucket = coinstr_bucket_of(ran_ns);
  coinstr_add_time(&function->times, bucket, ran_ns);
  coinstr_add_time(lane->thread_run, bucket, ran_ns);

  enum coinstr_event_kind kind = COINSTR_EVENT_SUSPEND;
  uint32_t place = coinstr_place(COINSTR_STATE_SUSPENDED, pause.site);
  if (pause.is_final) {
    kind = COINSTR_EVENT_FINISH;
    place = coinstr_place(COINSTR_STATE_FINISHED, pause.site);
    function->finished++;
  } else if (coinstr_awaits_last(lane, coroutine, pause.first, pause.second)) {
    kind = COINSTR_EVENT_SUSPEND_AWAITS;
    place |= COINSTR_PLACE_AWAITS_CHILD;
  }
  lane->shared.run_ns += ran_ns;
  lane->shared.last_suspended_id = coroutine->id;
  lane->last = (struct departure){coroutine, coroutine->creator_id, kind};
  coroutine->place = place;
  coroutine->since_ns = lane->shared.now_ns;
  coroutine->ran_ns = ran_ns;
  coroutine->awaited[0] = pause.first;
  coroutine->awaited[1] = pause.second;
  coinstr_write_event(lane, kind, pause.site, 0, 0, COUNTED);
}

// Needs a free record and ID.
HOT coroutine_record *coinstr_create(struct lane *lane, struct birth birth,
                                     struct coinstr_totals_record *function) {
  coroutine_record *coroutine = coinstr_pop_free(&lane->free_coroutines);
  uint32_t version = coinstr_begin_change(coroutine);
  coinstr_enter_new(lane, coroutine, birth, function);
  coinstr_begin_slice(lane, coroutine, birth.entry);
  coinstr_end_change(coroutine, version);
  return coroutine;
}

// For a suspended coroutine; `totals` are those of its site.
HOT void coinstr_resume(struct lane *lane, coroutine_record *coroutine,
                        struct coinstr_totals_record *totals) {
  uint32_t version = coinstr_begin_change(coroutine);
  coinstr_enter_again(lane, coroutine, totals);
  coinstr_begin_slice(lane, coroutine, coinstr_site_of(coroutine));
  coinstr_end_change(coroutine, version);
}

// Suspends or finishes the lane's current coroutine.
HOT void coinstr_end_slice(struct lane *lane, coroutine_record *coroutine, struct pause pause,
                           struct coinstr_totals_record *function) {
  uint64_t ran_ns = coinstr_run_so_far(lane, coroutine);
  lane->shared.current_address = coroutine->outer_address;
  uint32_t version = coinstr_begin_change(coroutine);
  coinstr_leave_slice(lane, coroutine, pause, ran_ns, function);
  coinstr_end_change(coroutine, version);
}

HOT void coinstr_decline(struct lane *lane, const coroutine_record *coroutine,
                         struct coinstr_totals_record *totals) {
  totals->declined++;
  coinstr_write_event(lane, COINSTR_EVENT_DECLINE, coinstr_site_of(coroutine), coroutine->id, 4,
                      COUNTED);
  lane->shared.suspending_site = 0;
}

// The slice had to be ended before await_suspend could say no, so it is taken back out.
HOT void coinstr_continue_slice(struct lane *lane, coroutine_record *coroutine,
                                struct coinstr_totals_record *function) {
  coinstr_take_back_time(&function->times, coroutine->ran_ns);
  coinstr_take_back_time(lane->thread_run, coroutine->ran_ns);
  lane->shared.run_ns -= coroutine->ran_ns;
  uint32_t version = coinstr_begin_change(coroutine);
  coinstr_push(lane, coroutine, coinstr_site_of(coroutine));
  coroutine->call_site = 0;
  coinstr_end_change(coroutine, version);
}

HOT void coinstr_note_end(struct lane *lane, const coroutine_record *coroutine,
                          uint32_t call_site) {
  struct coinstr_ended_note *notes =
      (struct coinstr_ended_note *)((char *)lane + COINSTR_LANE_NOTES_OFFSET);
  struct coinstr_ended_note *note = &notes[lane->notes_written++ % COINSTR_ENDED_NOTES];
  bool is_finished = coinstr_state_of(coroutine) == COINSTR_STATE_FINISHED;
  PUBLISH(note->frame_address, 0);
  __atomic_thread_fence(__ATOMIC_RELEASE); // As in coinstr_begin_change.
  note->id = coroutine->id;
  note->born_ns = coroutine->born_ns;
  note->ended_ns = is_finished ? coroutine->since_ns : lane->shared.now_ns;
  note->place = coroutine->place;
  note->call_site = call_site;
  PUBLISH(note->frame_address, coroutine->frame_address);
}

// For a coroutine that is suspended or finished.
HOT void coinstr_destroy(struct lane *lane, coroutine_record *coroutine, uint32_t call_site,
                         struct coinstr_totals_record *function) {
  const coroutine_record *destroyer = coinstr_current(lane);
  if (!destroyer || destroyer->id != coroutine->creator_id)
    coinstr_note_end(lane, coroutine, call_site);
  function->cancelled += coinstr_state_of(coroutine) != COINSTR_STATE_FINISHED;
  coinstr_write_event(lane, COINSTR_EVENT_DESTROY, coinstr_site_of(coroutine),
                      (uint32_t)coroutine->id | (uint64_t)call_site << 32, 8, COUNTED);
  uint32_t version = coinstr_begin_change(coroutine);
  coroutine->place = coinstr_place(COINSTR_STATE_FREE, 0);
  coroutine->id = 0;
  coinstr_end_change(coroutine, version);
  coinstr_drop_label(lane, coroutine->label_address);
  coinstr_push_free(&lane->free_coroutines, coroutine);
  lane->handoff.frame = 0;
}

#endif
