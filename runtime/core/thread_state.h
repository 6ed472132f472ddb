// All that one thread needs to trace without sharing anything. It lives in the trace, where a
// reader sees its first part.
#ifndef COINSTR_THREAD_STATE_H
#define COINSTR_THREAD_STATE_H

#include "base/table.h"
#include "core/coroutine.h"
#include "store/free_lists.h"
#include "store/totals.h"

// How the last coroutine left, if none has begun to run since. These share a word with
// suspending_site, so that one store forgets both.
enum departure {
  LEFT_SUSPENDED = 1 << COINSTR_SITE_BITS,
  LEFT_FOR_CHILD = 2 << COINSTR_SITE_BITS, // Its awaiter points at the child that left before it.
  LEFT_FINISHED = 4 << COINSTR_SITE_BITS,
};

// A short stretch of the thread's time: see core/clock.h.
struct epoch {
  uint64_t start_ticks;
  uint64_t length_ticks; // 0 sends every reading of the clock down the slow path.
  uint64_t scale;
  uint64_t start_ns;
};

struct thread_state {
  struct coinstr_thread_state_record record;
  // What the thread is about to resume or destroy, as the probe before that jump has noted.
  uint64_t jump_frame;
  int64_t reuses_left;     // Of the last reading of the clock: see coinstr_reading.
  uint32_t jump_call_site; // Or COINSTR_BY_TRANSFER.
  bool is_idle;            // No probe is using this state: see coinstr_try_enter.
  coroutine_record *last;  // To leave. The record may be another's by now.

  uint64_t chain_start_ns; // See core/hand_overs.h, as for the next.
  bool starts_children_directly;
  uint32_t stated_call_site; // By the last CALLER event.
  // By state, the `status` of a coroutine that this thread had last. It holds a number that no
  // other thread has, so one comparison tells that the coroutine is in that state, that it did not
  // hop, and that `totals` covers its function.
  uint32_t status[4];
  struct epoch epoch;
  uint64_t block_limit_address;
  struct totals **totals; // By site.
  struct coinstr_times *run_times;

  // For creating and destroying.
  uint32_t totals_capacity;
  uint64_t last_id;
  struct free_list free_coroutines;
  struct free_list free_labels;

  // Each is the state of the feature of that name, which alone knows its type.
  struct {
    uint64_t locks[65], guards[3], fibers[2], endings[2], stalls[80], threads[2];
  } features;

  // For slow paths.
  uint32_t index;
  struct table origins;
  uint64_t epoch_length_ns;
  uint64_t long_slice_ns; // coinstr_on_long_slice hears of any slice of this length.
  struct coinstr_thread_record *thread;
  struct table routes;
  struct coinstr_block_record *block; // The last that it had.
  uint64_t released_sequence;
  struct totals discarded_totals;
  uint8_t discarded_events[1024];
};

// Never NULL: a thread that has no state yet has one that is all zeros, and so is never idle.
extern HIDDEN _Thread_local struct thread_state *coinstr_this_thread;

// Takes the thread's state for the length of a probe, or gives NULL. One test so covers a new
// thread, disabled tracing, and a probe reached from a signal handler while another was at work.
HOT struct thread_state *coinstr_try_enter(void) {
  struct thread_state *thread = coinstr_this_thread;
  if (UNLIKELY(!thread->is_idle))
    return NULL;
  thread->is_idle = false;
  SIGNAL_FENCE();
  return thread;
}

HOT void coinstr_leave(struct thread_state *thread) {
  SIGNAL_FENCE();
  thread->is_idle = true;
}

// False for the state of a thread that has none. A forked child also turns its parent's to zeros,
// which a probe can meet if a signal handler forked at its very start.
HOT bool coinstr_is_set_up(const struct thread_state *thread) {
  return thread->record.tid;
}

// The innermost running coroutine, or NULL.
HOT coroutine_record *coinstr_current(const struct thread_state *thread) {
  return (coroutine_record *)thread->record.current_address;
}

// False for NULL.
HOT bool coinstr_runs_on(const coroutine_record *coroutine, const struct thread_state *thread) {
  return coroutine && coroutine->status == thread->status[COINSTR_STATE_RUNNING];
}

// The run time so far of a running coroutine's slice, with the open slices nested in it. The
// thread's run time grows only as slices end, so nested ones that have ended drop out.
HOT uint64_t coinstr_run_so_far(const struct thread_state *thread,
                                const coroutine_record *coroutine) {
  return thread->record.now_ns - thread->record.run_ns - coroutine->slice_base_ns;
}

// The site whose await_suspend is running, or 0.
HOT uint32_t coinstr_suspending_site(const struct thread_state *thread) {
  return thread->record.suspending_site & COINSTR_SITE_MASK;
}

HOT bool coinstr_last_left(const struct thread_state *thread, enum departure how) {
  return thread->record.suspending_site & how;
}

// Readies a state, which is new or whose thread has ended, for the calling thread.
void coinstr_start_thread_state(struct thread_state *thread);

// Copies the calling thread's name into the trace.
void coinstr_name_thread(struct thread_state *thread);

// Gives the calling thread the state that is all zeros.
void coinstr_forget_thread_state(void);

#endif
