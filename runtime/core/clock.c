#include "core/clock.h"

#include "base/calibration.h"
#include "base/shared.h"
#include "core/events.h"

#include <errno.h>

enum { MAX_EPOCH_NS = 1 << (COINSTR_EVENT_TIME_BITS - 1), DRIFT_PERIOD_NS = 10000000 };

// Sets the time to the clock's, unless that is before `least_ns`. Returns the ticks.
static uint64_t set_time(struct thread_state *thread, uint64_t least_ns) {
  const struct coinstr_clock *clock = &coinstr_header()->clock;
  uint64_t ticks = coinstr_ticks();
  uint64_t ns = clock->scale ? coinstr_ticks_to_ns(clock, ticks) : coinstr_clock_now(clock);
  thread->record.now_ns = coinstr_max(ns, least_ns);
  return ticks;
}

static void begin_epoch(struct thread_state *thread, uint64_t ticks) {
  uint64_t scale = coinstr_header()->clock.scale;
  uint64_t length_ticks = scale ? (thread->epoch_length_ns << 32) / scale : 0;
  thread->epoch = (struct epoch){ticks, length_ticks, scale, thread->record.now_ns};
}

void coinstr_start_clock(struct thread_state *thread) {
  thread->epoch_length_ns = coinstr_min(thread->epoch_length_ns, MAX_EPOCH_NS);
  begin_epoch(thread, set_time(thread, thread->record.now_ns));
}

static void end_epoch(struct thread_state *thread, struct time_owner owner, uint64_t gap_ns) {
  int saved_errno = errno;
  coinstr_on_epoch(thread, owner, gap_ns);
  coinstr_name_thread(thread);
  if (thread->record.now_ns > PEEK(coinstr_header()->recent_ns) + DRIFT_PERIOD_NS)
    coinstr_note_drift(coinstr_header());
  errno = saved_errno;
}

SLOW_PATH void coinstr_read_clock_for(struct thread_state *thread, struct time_owner owner) {
  if (!coinstr_is_set_up(thread))
    return;
  thread->reuses_left = COINSTR_REUSES_PER_READING;
  uint64_t last_ns = thread->record.now_ns;
  uint64_t ticks = set_time(thread, last_ns);
  if (!thread->epoch.scale &&
      thread->record.now_ns - thread->epoch.start_ns < thread->epoch_length_ns)
    return;
  end_epoch(thread, owner, thread->record.now_ns - last_ns);
  // That took some microseconds, which belong to no slice: neither one that ends nor one that
  // begins.
  if (!owner.is_leaving)
    ticks = set_time(thread, thread->record.now_ns);
  begin_epoch(thread, ticks);
  coinstr_write_epoch(thread);
}

SLOW_PATH void coinstr_read_clock_slowly(struct thread_state *thread, bool is_leaving) {
  // A stack switch that we did not see may have carried the coroutine to another thread.
  if (!is_leaving && !coinstr_runs_on(coinstr_current(thread), thread))
    thread->record.current_address = 0;
  coinstr_read_clock_for(thread, (struct time_owner){coinstr_current(thread),
                                                     coinstr_suspending_site(thread), is_leaving});
}

// The counters of two processors may differ a little. This thread's then runs ahead by that much
// until its epoch ends.
void coinstr_read_clock_after(struct thread_state *thread, uint64_t other_ns) {
  coinstr_read_clock(thread, false);
  if (thread->record.now_ns > other_ns)
    return;
  begin_epoch(thread, set_time(thread, other_ns + 1));
  coinstr_write_epoch(thread);
}
