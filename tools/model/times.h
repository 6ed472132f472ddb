// A distribution of durations.
#ifndef COINSTR_MODEL_TIMES_H
#define COINSTR_MODEL_TIMES_H

#include "abi/trace_format.h"

// All zeros is an empty one.
struct times {
  uint64_t count;
  uint64_t total_ns;
  uint64_t max_ns;
  uint64_t *buckets; // COINSTR_BUCKET_COUNT of them; may be NULL while count is 0.
};

// Count intervals in the histogram alone.
void times_add_buckets(struct times *times, const uint64_t *buckets);
void times_count(struct times *times, uint64_t ns, uint64_t count);

void times_add_record(struct times *times, const struct coinstr_times *record);
void times_add(struct times *times, const struct times *other);
// Leaves what was added since `earlier`. Unless the maximum rose, it is then known only to within
// a bucket.
void times_subtract(struct times *times, const struct times *earlier);
void times_clear(struct times *times);

// Within 7% of the exact value; 0 if there are no intervals.
uint64_t times_percentile(const struct times *times, unsigned percent);

#endif
