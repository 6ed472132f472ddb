#include "store/totals.h"

#include "base/shared.h"
#include "base/table.h"
#include "store/pools.h"

// About 200 MB. Past it, threads share one histogram for each site.
enum { OWN_HISTOGRAMS = 1 << 16 };

static uint64_t *new_buckets(uint32_t site) {
  struct coinstr_histogram_record *histogram =
      coinstr_take_records(COINSTR_POOL_HISTOGRAMS, 1).first;
  if (!histogram)
    return NULL;
  PUBLISH(histogram->site, site);
  return histogram->buckets;
}

static uint64_t *shared_buckets(uint32_t site) {
  struct table *by_site = STATE_IN(coinstr_shared->trace.totals, struct table);
  uint64_t *buckets = (uint64_t *)coinstr_table_find(by_site, site);
  if (!buckets && (buckets = new_buckets(site)))
    coinstr_table_add(by_site, site, (uint64_t)buckets);
  return buckets;
}

struct totals *coinstr_new_totals(uint32_t first_site, uint32_t count) {
  struct totals *totals = coinstr_new_records(COINSTR_POOL_TOTALS, count);
  for (uint32_t i = 0; totals && i < count; i++) {
    totals[i].record.latest_ns = COINSTR_NO_INTERVAL;
    PUBLISH(totals[i].record.site, first_site + i);
  }
  return totals;
}

bool coinstr_add_histogram(struct totals *totals) {
  uint32_t site = totals->record.site;
  if (totals->buckets || !site)
    return false;
  coinstr_lock();
  totals->shares_buckets = coinstr_record_count(COINSTR_POOL_HISTOGRAMS) >= OWN_HISTOGRAMS;
  totals->buckets = totals->shares_buckets ? shared_buckets(site) : new_buckets(site);
  coinstr_unlock();
  return true;
}

static void add_to_buckets(struct totals *totals, struct coinstr_times *also, uint64_t ns,
                           int64_t amount) {
  size_t bucket = coinstr_bucket_of(ns);
  if (also)
    also->buckets[bucket] += amount;
  if (!totals->buckets)
    coinstr_count_loss(COINSTR_LOST_TOTALS, 1);
  else if (totals->shares_buckets)
    ADD(totals->buckets[bucket], amount);
  else
    totals->buckets[bucket] += amount;
}

void coinstr_settle_latest(struct totals *totals, struct coinstr_times *also) {
  if (totals->buckets && totals->record.latest_ns != COINSTR_NO_INTERVAL)
    add_to_buckets(totals, also, totals->record.latest_ns, 1);
  totals->record.latest_ns = COINSTR_NO_INTERVAL;
  totals->usual_below_ns = 0;
}

void coinstr_add_interval(struct totals *totals, struct coinstr_times *also, uint64_t ns,
                          uint64_t usual_limit_ns) {
  coinstr_settle_latest(totals, also);
  coinstr_add_histogram(totals);
  totals->record.total_ns += ns;
  totals->record.max_ns = coinstr_max(totals->record.max_ns, ns);
  if (also) {
    also->total_ns += ns;
    also->max_ns = coinstr_max(also->max_ns, ns);
    usual_limit_ns = coinstr_min(usual_limit_ns, also->max_ns + 1);
  }
  uint64_t last_bucket_ns = coinstr_bucket_start(COINSTR_BUCKET_COUNT - 1);
  if (ns < last_bucket_ns && totals->buckets && !totals->shares_buckets) {
    totals->record.latest_ns = ns;
    totals->usual_below_ns =
        coinstr_min(coinstr_min(usual_limit_ns, last_bucket_ns), totals->record.max_ns + 1);
  } else {
    add_to_buckets(totals, also, ns, 1);
  }
}

void coinstr_take_back_interval(struct totals *totals, struct coinstr_times *also, uint64_t ns) {
  coinstr_settle_latest(totals, also);
  add_to_buckets(totals, also, ns, -1);
  totals->record.total_ns -= ns;
  also->total_ns -= ns;
}
