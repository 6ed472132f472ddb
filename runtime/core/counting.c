#include "core/counting.h"

#include "base/shared.h"
#include "core/clock.h"
#include "store/pools.h"
#include "store/sites.h"

enum { FIRST_CAPACITY = 512 };

static bool grow_table(struct thread_state *thread, uint32_t site) {
  if (site < thread->totals_capacity)
    return true;
  uint32_t capacity = FIRST_CAPACITY;
  while (capacity <= site)
    capacity *= 2;
  struct totals **grown = (struct totals **)coinstr_map(capacity * sizeof *grown);
  if (!grown)
    return false;
  for (uint32_t i = 0; i < thread->totals_capacity; i++)
    if (thread->totals[i])
      grown[i] = thread->totals[i];
  coinstr_unmap((void *)thread->totals, thread->totals_capacity * sizeof *grown);
  thread->totals = grown;
  thread->totals_capacity = capacity;
  return true;
}

static bool cover(struct thread_state *thread, uint32_t first_site, uint32_t count) {
  if (!count || !grow_table(thread, first_site + count - 1))
    return false;
  struct totals *totals = coinstr_new_totals(first_site, count);
  if (!totals)
    coinstr_count_loss(COINSTR_LOST_TOTALS, 1);
  for (uint32_t i = 0; i < count; i++)
    thread->totals[first_site + i] = totals ? &totals[i] : &thread->discarded_totals;
  return true;
}

bool coinstr_cover_function(struct thread_state *thread, uint32_t entry) {
  if (coinstr_find_totals(thread, entry))
    return true;
  if (!cover(thread, entry, coinstr_count_sites_of(entry)))
    return false;
  thread->totals[entry]->record.thread = thread->record.thread;
  return true;
}

bool coinstr_cover_site(struct thread_state *thread, uint32_t site) {
  return coinstr_find_totals(thread, site) || cover(thread, site, 1);
}

void coinstr_count_hop(struct thread_state *thread, uint32_t site, uint32_t from_tid) {
  thread->totals[site]->record.hops++;
  uint64_t key = (uint64_t)from_tid << COINSTR_SITE_BITS | site;
  struct coinstr_hop_record *route =
      (struct coinstr_hop_record *)coinstr_table_find(&thread->routes, key);
  if (!route && (route = coinstr_new_records(COINSTR_POOL_HOPS, 1))) {
    route->from_tid = from_tid;
    route->to_tid = thread->record.tid;
    PUBLISH(route->site, site);
    coinstr_table_add(&thread->routes, key, (uint64_t)route);
  }
  if (route)
    route->hops++;
  else
    coinstr_count_loss(COINSTR_LOST_HOP_ROUTES, 1);
}

// The clock may step back by a little when the thread moves to another processor.
static uint64_t at_least_zero(uint64_t ns) {
  return (int64_t)ns < 0 ? 0 : ns;
}

SLOW_PATH void coinstr_count_unusual_wait(struct thread_state *thread, struct totals *totals,
                                          const coroutine_record *coroutine) {
  // That work is no part of the slice that is about to begin.
  if (coinstr_add_histogram(totals))
    coinstr_read_clock(thread, false);
  coinstr_add_interval(totals, NULL, at_least_zero(thread->record.now_ns - coroutine->since_ns),
                       UINT64_MAX);
}

SLOW_PATH void coinstr_count_unusual_slice(struct thread_state *thread,
                                           const coroutine_record *coroutine, uint32_t end_site) {
  uint64_t ns = at_least_zero(coinstr_run_so_far(thread, coroutine));
  if (ns >= thread->long_slice_ns)
    coinstr_on_long_slice(thread, coroutine, end_site);
  coinstr_add_interval(thread->totals[coroutine->entry], thread->run_times, ns,
                       thread->long_slice_ns);
  thread->record.run_ns += ns;
}

void coinstr_take_back_slice(struct thread_state *thread, const coroutine_record *coroutine,
                             uint64_t ns) {
  coinstr_take_back_interval(thread->totals[coroutine->entry], thread->run_times,
                             at_least_zero(ns));
  thread->record.run_ns -= at_least_zero(ns);
}

// Each function's next slice then takes the slow path, which finds the new thread's maximum.
void coinstr_pass_totals_on(struct thread_state *thread) {
  for (uint32_t site = 0; site < thread->totals_capacity; site++) {
    struct totals *totals = thread->totals[site];
    if (totals && totals->record.thread) {
      coinstr_settle_latest(totals, thread->run_times);
      totals->record.thread = thread->record.thread;
    }
  }
  thread->run_times = &thread->thread->run;
  if (thread->routes.count)
    coinstr_table_clear(&thread->routes);
}
