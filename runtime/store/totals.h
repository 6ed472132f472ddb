// Counts and times. A thread has its own totals for each site that it uses, so it needs no lock.
#ifndef COINSTR_TOTALS_H
#define COINSTR_TOTALS_H

#include "abi/trace_format.h"
#include "store/origins.h"

struct totals {
  struct coinstr_totals_record record;
  // An interval below this needs nothing but coinstr_add_usual_interval. One test so covers a new
  // maximum, a shared histogram, and whatever else the caller wants to hear of.
  uint64_t usual_below_ns;
  uint64_t *buckets; // NULL until an interval needs them.
  bool shares_buckets;
  // A function's latest creating call on this thread, which is usually the next one too.
  uint32_t origin_index;
  struct origin origin;
};

// Adjacent totals for `count` sites, or NULL if there is no room.
struct totals *coinstr_new_totals(uint32_t first_site, uint32_t count);

// Gives them a histogram if they have none, and returns whether that took any work.
bool coinstr_add_histogram(struct totals *totals);

// Adds an interval that is usual, and returns the bucket that it has counted in.
//
// That is the bucket of the interval before. A store whose address depends on a fresh reading of
// the clock holds up the next reading, on some processors for longer than all else that a probe
// does. So each interval waits in `latest_ns` until the next one comes.
HOT size_t coinstr_add_usual_interval(struct totals *totals, uint64_t ns) {
  size_t bucket = coinstr_unclamped_bucket_of(totals->record.latest_ns);
  totals->record.latest_ns = ns;
  totals->record.total_ns += ns;
  totals->buckets[bucket]++;
  return bucket;
}

// Puts `latest_ns` into the histogram, and into `also` unless that is NULL. No interval is usual
// after this.
void coinstr_settle_latest(struct totals *totals, struct coinstr_times *also);

// Adds any interval, to `also` as well. Those up to the maximum are usual from now on, as far as
// they are below `usual_limit_ns`.
void coinstr_add_interval(struct totals *totals, struct coinstr_times *also, uint64_t ns,
                          uint64_t usual_limit_ns);

// The maxima stay: this is for a slice that goes on, and so can only grow.
void coinstr_take_back_interval(struct totals *totals, struct coinstr_times *also, uint64_t ns);

#endif
