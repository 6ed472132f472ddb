// Counts and times by site. A lane has its own record for each site that it uses, up to a cap.
#ifndef COINSTR_TOTALS_H
#define COINSTR_TOTALS_H

#include "probes/lane.h"

// NULL unless the lane has a record of its own for the site.
HOT struct coinstr_totals_record *coinstr_own_totals(const struct lane *lane, uint32_t site) {
  return LIKELY(site < lane->totals_capacity) ? lane->totals[site] : NULL;
}

// Never NULL. The record may be shared, so it must be given back, and only one borrowed at a time.
struct coinstr_totals_record *coinstr_borrow_totals(struct lane *lane, uint32_t site);
void coinstr_return_totals(const struct lane *lane, const struct coinstr_totals_record *totals);

HOT void coinstr_add_time(struct coinstr_times *times, unsigned bucket, uint64_t ns) {
  times->buckets[bucket]++;
  times->total_ns += ns;
  if (UNLIKELY(ns > times->max_ns))
    times->max_ns = ns;
}

// The maximum stays: it is for a slice that goes on, and so can only grow.
static inline void coinstr_take_back_time(struct coinstr_times *times, uint64_t ns) {
  times->buckets[coinstr_bucket_of(ns)]--;
  times->total_ns -= ns;
}

void coinstr_count_route(struct lane *lane, uint32_t site, uint32_t from_tid);

#endif
