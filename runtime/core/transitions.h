// Each change of a coroutine's state, written once. Every front end goes through these, on a thread
// state that it has entered.
//
// Whatever is rare is a call to a slow path, after which the same code goes on. Work of that kind
// is done before the clock is read when a slice begins, and afterwards when one ends, so that it is
// in no slice's time.
#ifndef COINSTR_TRANSITIONS_H
#define COINSTR_TRANSITIONS_H

#include "abi/probes.h"
#include "core/clock.h"
#include "core/counting.h"
#include "core/events.h"
#include "core/hand_overs.h"
#include "core/ownership.h"
#include "store/labels.h"

struct creation {
  uint32_t entry;
  struct totals *function; // The thread's, with origin_index set.
  uint64_t frame;
  enum coinstr_context_kind context_kind;
};

struct suspension {
  uint32_t site;
  bool is_final;
  bool calls_await_suspend; // That is still to come, and may decline.
  uint64_t awaited[2];
};

// A thread takes this many IDs at a time.
enum { ID_BATCH = 256 };

SLOW_PATH void coinstr_take_ids(struct thread_state *thread);

// Notes the frame that the thread is about to resume or destroy.
HOT void coinstr_note_jump(struct thread_state *thread, uint64_t frame, uint32_t call_site) {
  thread->jump_call_site = call_site;
  thread->jump_frame = frame;
}

// Sets the time where a jump has landed. The thread's jump_call_site is then this one's. Returns
// whether the last reading was reused.
HOT bool coinstr_land(struct thread_state *thread, const coroutine_record *coroutine,
                      uint64_t reading) {
  if (UNLIKELY(thread->jump_frame != coroutine->frame_address))
    thread->reuses_left = thread->jump_call_site = 0;
  int64_t reuses_left = thread->reuses_left - (int64_t)reading;
  thread->jump_frame = 0;
  if (reuses_left < 0) {
    coinstr_read_clock(thread, false);
    return false;
  }
  thread->reuses_left = reuses_left;
  return true;
}

// The next three finish a change of the record that the caller has opened, and publish the events.

HOT void coinstr_push(struct thread_state *thread, coroutine_record *coroutine,
                      const struct events *events, uint32_t call_site) {
  coroutine->status = thread->status[COINSTR_STATE_RUNNING];
  coroutine->since_ns = events->now_ns;
  coroutine->outer_address = thread->record.current_address;
  coroutine->call_site = call_site;
  coinstr_end_change(coroutine);
  thread->record.current_address = (uint64_t)coroutine;
  thread->record.suspending_site = 0;
  coinstr_publish_events(thread, events);
}

HOT void coinstr_begin_slice(struct thread_state *thread, coroutine_record *coroutine,
                             const struct events *events, uint32_t call_site) {
  coroutine->slice_base_ns = events->now_ns - thread->record.run_ns;
  coinstr_push(thread, coroutine, events, call_site);
}

HOT void coinstr_depart(struct thread_state *thread, coroutine_record *coroutine,
                        const struct events *events, struct suspension suspension,
                        enum departure departure) {
  if (!suspension.is_final) {
    coroutine->awaited[0] = suspension.awaited[0];
    coroutine->awaited[1] = suspension.awaited[1];
  }
  coroutine->status =
      thread->status[suspension.is_final ? COINSTR_STATE_FINISHED : COINSTR_STATE_SUSPENDED];
  coroutine->site = suspension.site;
  coroutine->since_ns = events->now_ns;
  coinstr_end_change(coroutine);
  if (suspension.calls_await_suspend)
    thread->record.suspending_id = coroutine->id;
  thread->last = coroutine;
  thread->record.suspending_site =
      departure + (suspension.calls_await_suspend ? suspension.site : 0);
  coinstr_publish_events(thread, events);
}

// Creates a coroutine, which runs or else suspends at once at its initial site. Returns NULL if
// there is no room.
HOT coroutine_record *coinstr_create(struct thread_state *thread, uint64_t reading,
                                     struct creation creation, bool suspends) {
  if (UNLIKELY(!coinstr_stock(&thread->free_coroutines, COINSTR_POOL_COROUTINES)))
    return NULL;
  if (UNLIKELY(thread->last_id % ID_BATCH == 0))
    coinstr_take_ids(thread);
  coinstr_make_room(thread);
  if (reading != COINSTR_SAME_TIME)
    coinstr_read_clock(thread, false);
  thread->jump_frame = 0; // It may be to an earlier frame at this address.
  creation.function->record.created++;
  if (suspends)
    coinstr_count_instant_slice(thread, creation.function);

  coroutine_record *coroutine = coinstr_take_free(&thread->free_coroutines);
  uint64_t id = ++thread->last_id;
  coinstr_begin_change(coroutine);
  coroutine->id = id;
  coroutine->entry = creation.entry;
  coroutine->frame_address = creation.frame;
  coroutine->origin = creation.function->origin_index;
  coroutine->context_kind = (uint16_t)creation.context_kind;
  coroutine->starter_version = 0;
  coroutine->tid = thread->record.tid;
  if (UNLIKELY(coinstr_suspending_site(thread)) && coinstr_has_starter(thread, false))
    coinstr_note_starter(thread, coroutine);
  const coroutine_record *creator = coinstr_current(thread);
  coroutine->creator_address = (uint64_t)creator;
  if (creator) {
    coroutine->creator_id = creator->id;
    coinstr_share_label(coroutine->label_address = creator->label_address);
  } else {
    coroutine->creator_id = coroutine->label_address = 0;
    thread->chain_start_ns = thread->record.now_ns;
  }

  struct events events = coinstr_begin_events(thread);
  coroutine->born_ns = events.now_ns;
  coinstr_put_event_of(&events, COINSTR_EVENT_CREATE, creation.entry, id);
  if (suspends) {
    struct suspension initial = {.site = creation.entry + INITIAL_ORDINAL};
    coinstr_put_event(&events, COINSTR_EVENT_SUSPEND, initial.site);
    coinstr_depart(thread, coroutine, &events, initial, LEFT_SUSPENDED);
  } else {
    coroutine->site = creation.entry;
    coinstr_begin_slice(thread, coroutine, &events, 0);
  }
  return coroutine;
}

// Does all that a resume needs before its time is taken. Returns false if it cannot be traced.
HOT bool coinstr_prepare_resume(struct thread_state *thread, coroutine_record *coroutine) {
  coinstr_make_room(thread);
  return LIKELY(coroutine->status == thread->status[COINSTR_STATE_SUSPENDED]) ||
         coinstr_take_over_suspended(thread, coroutine);
}

// Follows a hand-over, and returns the resume's events.
HOT struct events coinstr_arrive(struct thread_state *thread, coroutine_record *coroutine,
                                 uint32_t call_site, bool is_transfer) {
  // A coroutine that merely suspended has handed nothing over, so its record need not be read.
  bool may_be_handed_over = is_transfer || (thread->record.suspending_site & ~LEFT_SUSPENDED);
  if (may_be_handed_over && UNLIKELY(coinstr_has_starter(thread, is_transfer)) &&
      coinstr_is_unstarted(coroutine)) {
    coinstr_begin_change(coroutine);
    coinstr_note_starter(thread, coroutine);
  }
  if (!coinstr_current(thread) &&
      !(may_be_handed_over && coinstr_continues_chain(thread, coroutine, is_transfer)))
    thread->chain_start_ns = thread->record.now_ns;
  if (!is_transfer && UNLIKELY(call_site != thread->stated_call_site))
    coinstr_write_caller(thread, call_site);
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event_of(&events, is_transfer ? COINSTR_EVENT_RESUME_TRANSFER : COINSTR_EVENT_RESUME,
                       coroutine->site, coroutine->id);
  return events;
}

// Ends the wait of a prepared coroutine that the thread has jumped to.
HOT void coinstr_land_and_count(struct thread_state *thread, const coroutine_record *coroutine,
                                uint64_t reading) {
  if (coinstr_land(thread, coroutine, reading))
    coinstr_count_wait(thread, coroutine, true);
  else
    coinstr_count_wait(thread, coroutine, false);
}

// For a prepared coroutine, once its wait is counted. Returns the events so far.
HOT struct events coinstr_end_wait(struct thread_state *thread, coroutine_record *coroutine,
                                   uint32_t call_site) {
  return call_site == COINSTR_BY_TRANSFER ? coinstr_arrive(thread, coroutine, call_site, true)
                                          : coinstr_arrive(thread, coroutine, call_site, false);
}

HOT void coinstr_resume(struct thread_state *thread, coroutine_record *coroutine,
                        uint32_t call_site) {
  struct events events = coinstr_end_wait(thread, coroutine, call_site);
  coinstr_begin_change(coroutine);
  coinstr_begin_slice(thread, coroutine, &events, call_site);
}

// The same, for a slice that the compiler has proved to take no time. It never goes on the stack.
HOT void coinstr_resume_and_suspend(struct thread_state *thread, coroutine_record *coroutine,
                                    uint32_t call_site, struct suspension suspension) {
  struct totals *function = thread->totals[coroutine->entry];
  if (suspension.is_final)
    function->record.finished++;
  coinstr_count_instant_slice(thread, function);
  struct events events = coinstr_end_wait(thread, coroutine, call_site);
  coinstr_put_event(&events, suspension.is_final ? COINSTR_EVENT_FINISH : COINSTR_EVENT_SUSPEND,
                    suspension.site);
  coinstr_begin_change(coroutine);
  coinstr_depart(thread, coroutine, &events, suspension,
                 suspension.is_final ? LEFT_FINISHED : LEFT_SUSPENDED);
}

// The usual await, of a child that has just been made, is recognised here and so reaches the
// history. The reader matches all others, among the live coroutines.
HOT bool coinstr_awaits_last(const struct thread_state *thread, const coroutine_record *coroutine,
                             const uint64_t awaited[2]) {
  const coroutine_record *child = thread->last;
  return thread->record.suspending_site && child->creator_address == (uint64_t)coroutine &&
         (coinstr_points_at(awaited[0], child) || coinstr_points_at(awaited[1], child)) &&
         child->status != COINSTR_STATE_FREE;
}

HOT void coinstr_pop(struct thread_state *thread, coroutine_record *coroutine,
                     struct suspension suspension, enum coinstr_event_kind kind,
                     enum departure departure) {
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event(&events, kind, suspension.site);
  thread->record.current_address = coroutine->outer_address;
  coinstr_begin_change(coroutine);
  // The version is odd now. Ending the change adds 1, and a reader sets the low bit again.
  if (departure == LEFT_FOR_CHILD)
    coroutine->awaits_child_version = coroutine->version + 2;
  coinstr_depart(thread, coroutine, &events, suspension, departure);
}

// Suspends or finishes a coroutine. Returns false, with nothing done, unless it was running.
HOT bool coinstr_suspend(struct thread_state *thread, coroutine_record *coroutine, uint64_t reading,
                         struct suspension suspension) {
  if (UNLIKELY(coinstr_current(thread) != coroutine ||
               coroutine->status != thread->status[COINSTR_STATE_RUNNING]) &&
      !coinstr_make_current(thread, coroutine))
    return false;
  if (reading != COINSTR_SAME_TIME)
    coinstr_read_clock(thread, true);
  uint64_t ns = coinstr_run_so_far(thread, coroutine);
  if (suspension.calls_await_suspend)
    coroutine->writer_slice_ns = ns;
  struct totals *function = thread->totals[coroutine->entry];
  if (suspension.is_final)
    function->record.finished++;
  coinstr_count_slice(thread, coroutine, function, ns, suspension.site);
  if (suspension.is_final)
    coinstr_pop(thread, coroutine, suspension, COINSTR_EVENT_FINISH, LEFT_FINISHED);
  else if (coinstr_awaits_last(thread, coroutine, suspension.awaited))
    coinstr_pop(thread, coroutine, suspension, COINSTR_EVENT_SUSPEND_AWAITS, LEFT_FOR_CHILD);
  else
    coinstr_pop(thread, coroutine, suspension, COINSTR_EVENT_SUSPEND, LEFT_SUSPENDED);
  coinstr_make_room(thread);
  return true;
}

// For an await_suspend that returned false or threw, once the time is taken.
void coinstr_decline(struct thread_state *thread, coroutine_record *coroutine);

// Does all that freeing needs before its time is taken. Returns false unless the coroutine is
// suspended or finished.
HOT bool coinstr_prepare_destroy(struct thread_state *thread, coroutine_record *coroutine) {
  coinstr_make_room(thread);
  return LIKELY(coroutine->status == thread->status[COINSTR_STATE_FINISHED]) ||
         coinstr_take_over_to_destroy(thread, coroutine);
}

// Frees the record of a prepared coroutine, once the time is taken.
HOT void coinstr_destroy(struct thread_state *thread, coroutine_record *coroutine,
                         uint32_t call_site) {
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event_of(&events, COINSTR_EVENT_DESTROY, coroutine->site, coroutine->id);
  coinstr_put_operand(&events, call_site, sizeof call_site);
  coinstr_publish_events(thread, &events);
  coinstr_begin_change(coroutine);
  coroutine->status = COINSTR_STATE_FREE;
  coroutine->id = 0;
  coinstr_end_change(coroutine);
  coinstr_drop_label(&thread->free_labels, coroutine->label_address);
  coinstr_put_free(&thread->free_coroutines, COINSTR_POOL_COROUTINES, coroutine);
}

// coinstr_suspend, not inlined, for where speed does not matter. The time must be taken.
bool coinstr_suspend_now(struct thread_state *thread, coroutine_record *coroutine,
                         struct suspension suspension);

#endif
