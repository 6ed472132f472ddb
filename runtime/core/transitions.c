#include "core/transitions.h"

#include "base/shared.h"

SLOW_PATH void coinstr_take_ids(struct thread_state *thread) {
  thread->last_id = ADD(coinstr_shared->coroutine_ids[0], ID_BATCH);
}

bool coinstr_suspend_now(struct thread_state *thread, coroutine_record *coroutine,
                         struct suspension suspension) {
  return coinstr_suspend(thread, coroutine, COINSTR_SAME_TIME, suspension);
}

// The slice had to be ended before await_suspend could say no, so it is taken back out.
void coinstr_decline(struct thread_state *thread, coroutine_record *coroutine) {
  enum coinstr_state state = coinstr_state_of(coroutine);
  bool is_own = coroutine->status == thread->status[state];
  if (state == COINSTR_STATE_FREE || state == COINSTR_STATE_RUNNING ||
      (!is_own && !coinstr_cover_coroutine(thread, coroutine)))
    return;
  thread->totals[coroutine->site]->record.declined++;
  coinstr_make_room(thread);
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event_of(&events, COINSTR_EVENT_DECLINE, coroutine->site, coroutine->id);
  if (state == COINSTR_STATE_FINISHED) {
    coinstr_publish_events(thread, &events);
    thread->record.suspending_site = LEFT_FINISHED;
    return;
  }
  coinstr_begin_change(coroutine);
  // Only the thread that ended the slice can take it back.
  if (is_own) {
    coinstr_take_back_slice(thread, coroutine, coroutine->writer_slice_ns);
    coinstr_push(thread, coroutine, &events, 0);
  } else {
    coroutine->tid = thread->record.tid;
    coinstr_begin_slice(thread, coroutine, &events, 0);
  }
}
