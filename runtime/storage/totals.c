#include "storage/totals.h"

#include "process/process.h"
#include "storage/pools.h"

// About 200 MB. Past it, lanes share one record for each site.
enum { OWN_RECORDS = 1 << 16, FIRST_CAPACITY = 512 };

static struct coinstr_totals_record discarded;

static struct coinstr_totals_record *make_record(uint32_t site) {
  coinstr_lock_process();
  struct records taken = coinstr_take_records(COINSTR_POOL_TOTALS, 1);
  coinstr_unlock_process();
  struct coinstr_totals_record *totals = taken.first;
  if (totals)
    PUBLISH(totals->site, site);
  if (taken.index >= OWN_RECORDS)
    PUBLISH(coinstr_process.trace.totals.is_capped, true);
  return totals;
}

static bool make_room(struct lane *lane, uint32_t site) {
  if (site < lane->totals_capacity)
    return true;
  uint32_t capacity = FIRST_CAPACITY;
  while (capacity <= site)
    capacity *= 2;
  struct coinstr_totals_record **grown =
      (struct coinstr_totals_record **)coinstr_map(capacity * sizeof *grown);
  if (!grown)
    return false;
  for (uint32_t i = 0; i < lane->totals_capacity; i++)
    if (lane->totals[i])
      grown[i] = lane->totals[i];
  coinstr_unmap((void *)lane->totals, lane->totals_capacity * sizeof *grown);
  lane->totals = grown;
  lane->totals_capacity = capacity;
  return true;
}

struct coinstr_totals_record *coinstr_borrow_totals(struct lane *lane, uint32_t site) {
  struct coinstr_totals_record *totals = coinstr_own_totals(lane, site);
  struct shared_totals *shared = &coinstr_process.trace.totals;
  if (!totals && !PEEK(shared->is_capped) && make_room(lane, site))
    totals = lane->totals[site] = make_record(site);
  if (totals)
    return totals;
  coinstr_lock(&coinstr_process.totals_lock);
  totals = (struct coinstr_totals_record *)coinstr_table_find(&shared->by_site, site);
  if (!totals && (totals = make_record(site)))
    coinstr_table_add(&shared->by_site, site, (uint64_t)totals);
  if (totals)
    return totals;
  coinstr_count_loss(COINSTR_LOST_TOTALS, 1);
  return &discarded;
}

void coinstr_return_totals(const struct lane *lane, const struct coinstr_totals_record *totals) {
  if (coinstr_own_totals(lane, (uint32_t)totals->site) != totals)
    coinstr_unlock(&coinstr_process.totals_lock);
}

static struct coinstr_hop_record *make_route(const struct lane *lane, uint32_t site,
                                             uint32_t from_tid) {
  coinstr_lock_process();
  struct coinstr_hop_record *route = coinstr_take_records(COINSTR_POOL_HOPS, 1).first;
  coinstr_unlock_process();
  if (route) {
    route->from_tid = from_tid;
    route->to_tid = lane->shared.tid;
    PUBLISH(route->site, site);
  }
  return route;
}

void coinstr_count_route(struct lane *lane, uint32_t site, uint32_t from_tid) {
  uint64_t key = (uint64_t)from_tid << COINSTR_SITE_BITS | site;
  struct coinstr_hop_record *route =
      (struct coinstr_hop_record *)coinstr_table_find(&lane->routes, key);
  if (!route && (route = make_route(lane, site, from_tid)))
    coinstr_table_add(&lane->routes, key, (uint64_t)route);
  if (route)
    route->hops++;
  else
    coinstr_count_loss(COINSTR_LOST_HOP_ROUTES, 1);
}
