// A thread's time, which probes set and everything else reads from record.now_ns.
//
// It is cut into epochs of a few milliseconds at most. Within one, a reading is a count of ticks
// and a multiplication, and an event needs only the low bits of its time. The first probe past its
// end takes the slow path, where the checks get their turn: they so cost a short slice nothing.
#ifndef COINSTR_CLOCK_H
#define COINSTR_CLOCK_H

#include "abi/probes.h"
#include "abi/trace_clock.h"
#include "core/hooks.h"

// Returns false, with the time unchanged, if the epoch is over.
HOT bool coinstr_read_clock_quickly(struct thread_state *thread) {
  uint64_t ticks = coinstr_ticks() - thread->epoch.start_ticks;
  if (UNLIKELY(ticks >= thread->epoch.length_ticks))
    return false;
  thread->record.now_ns = thread->epoch.start_ns + (ticks * thread->epoch.scale >> 32);
  thread->reuses_left = COINSTR_REUSES_PER_READING;
  return true;
}

SLOW_PATH void coinstr_read_clock_for(struct thread_state *thread, struct time_owner owner);

// For time that belongs to the await_suspend that is running, if any, or else the current slice.
SLOW_PATH void coinstr_read_clock_slowly(struct thread_state *thread, bool is_leaving);

HOT void coinstr_read_clock(struct thread_state *thread, bool is_leaving) {
  if (!coinstr_read_clock_quickly(thread))
    coinstr_read_clock_slowly(thread, is_leaving);
}

// Reads the clock, and makes sure that it is past a time that another thread gave.
void coinstr_read_clock_after(struct thread_state *thread, uint64_t other_ns);

// Begins the first epoch, once epoch_length_ns is set.
void coinstr_start_clock(struct thread_state *thread);

#endif
