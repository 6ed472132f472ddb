#include "model/times.h"

#include <glib.h>

static void add_to_bucket(struct times *times, unsigned bucket, uint64_t count) {
  if (!count)
    return;
  if (!times->buckets)
    times->buckets = g_new0(uint64_t, COINSTR_BUCKET_COUNT);
  times->buckets[bucket] += count;
  times->count += count;
}

void times_add_buckets(struct times *times, const uint64_t *buckets) {
  for (unsigned i = 0; i < COINSTR_BUCKET_COUNT; i++)
    add_to_bucket(times, i, __atomic_load_n(&buckets[i], __ATOMIC_RELAXED));
}

void times_count(struct times *times, uint64_t ns, uint64_t count) {
  add_to_bucket(times, coinstr_bucket_of(ns), count);
}

void times_add_record(struct times *times, const struct coinstr_times *record) {
  times_add_buckets(times, record->buckets);
  times_add(times, &(struct times){.total_ns = record->total_ns, .max_ns = record->max_ns});
}

void times_add(struct times *times, const struct times *other) {
  if (other->buckets)
    times_add_buckets(times, other->buckets);
  times->total_ns += other->total_ns;
  times->max_ns = MAX(times->max_ns, other->max_ns);
}

void times_subtract(struct times *times, const struct times *earlier) {
  if (!times->buckets || !earlier->buckets)
    return;
  uint64_t ceiling_ns = 0;
  times->count = 0;
  for (unsigned i = 0; i < COINSTR_BUCKET_COUNT; i++) {
    times->buckets[i] -= MIN(times->buckets[i], earlier->buckets[i]);
    times->count += times->buckets[i];
    if (times->buckets[i])
      ceiling_ns = coinstr_bucket_start(i + 1) - 1;
  }
  times->total_ns -= MIN(times->total_ns, earlier->total_ns);
  if (times->max_ns <= earlier->max_ns)
    times->max_ns = MIN(times->max_ns, MIN(ceiling_ns, times->total_ns));
}

void times_clear(struct times *times) {
  g_free(times->buckets);
  *times = (struct times){0};
}

uint64_t times_percentile(const struct times *times, unsigned percent) {
  if (times->count == 0)
    return 0;
  uint64_t rank = (uint64_t)(((__uint128_t)times->count * percent + 99) / 100);
  if (rank >= times->count)
    return times->max_ns;
  unsigned bucket = 0;
  for (uint64_t seen = 0; bucket + 1 < COINSTR_BUCKET_COUNT; bucket++)
    if ((seen += times->buckets[bucket]) >= MAX(rank, 1))
      break;
  // A bucket is at most an eighth wide, so its middle is within a sixteenth of all in it.
  uint64_t middle_ns = (coinstr_bucket_start(bucket) + coinstr_bucket_start(bucket + 1)) / 2;
  return MIN(middle_ns, times->max_ns);
}
