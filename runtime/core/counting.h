// Adds waits and slices to a thread's own totals.
#ifndef COINSTR_COUNTING_H
#define COINSTR_COUNTING_H

#include "core/thread_state.h"

// Gives the thread totals for a function and its sites. It needs them before it may give a
// coroutine of that function its own status. Returns false if there is no memory.
bool coinstr_cover_function(struct thread_state *thread, uint32_t entry);

// The same for a site that was made later: that of a fiber's switch.
bool coinstr_cover_site(struct thread_state *thread, uint32_t site);

// NULL unless it is covered.
HOT struct totals *coinstr_find_totals(const struct thread_state *thread, uint32_t site) {
  return LIKELY(site < thread->totals_capacity) ? thread->totals[site] : NULL;
}

// Counts a resume at `site` of a coroutine that suspended on another thread.
void coinstr_count_hop(struct thread_state *thread, uint32_t site, uint32_t from_tid);

SLOW_PATH void coinstr_count_unusual_wait(struct thread_state *thread, struct totals *totals,
                                          const coroutine_record *coroutine);
SLOW_PATH void coinstr_count_unusual_slice(struct thread_state *thread,
                                           const coroutine_record *coroutine, uint32_t end_site);

// A reused reading often gives 0, and predictably so. A fresh one gives 0 only by chance, where the
// counter moves in steps, and a test for that would cost more than it saves.
HOT void coinstr_count_wait(struct thread_state *thread, const coroutine_record *coroutine,
                            bool is_reused) {
  struct totals *totals = thread->totals[coroutine->site];
  uint64_t ns = thread->record.now_ns - coroutine->since_ns;
  if (is_reused && !ns)
    totals->record.zero_count++;
  else if (LIKELY(ns < totals->usual_below_ns))
    coinstr_add_usual_interval(totals, ns);
  else
    coinstr_count_unusual_wait(thread, totals, coroutine);
}

HOT void coinstr_count_instant_slice(const struct thread_state *thread, struct totals *function) {
  function->record.zero_count++;
  thread->run_times->buckets[0]++;
}

// For the innermost slice, as it ends after `ns`.
HOT void coinstr_count_slice(struct thread_state *thread, const coroutine_record *coroutine,
                             struct totals *function, uint64_t ns, uint32_t end_site) {
  if (LIKELY(ns < function->usual_below_ns)) {
    thread->record.run_ns += ns;
    struct coinstr_times *run_times = thread->run_times;
    run_times->total_ns += ns;
    run_times->buckets[coinstr_add_usual_interval(function, ns)]++;
  } else {
    coinstr_count_unusual_slice(thread, coroutine, end_site);
  }
}

// For a thread state that passes to a new thread, whose record it has been given.
void coinstr_pass_totals_on(struct thread_state *thread);

// Undoes coinstr_count_slice, for a slice that goes on after all.
void coinstr_take_back_slice(struct thread_state *thread, const coroutine_record *coroutine,
                             uint64_t ns);

#endif
