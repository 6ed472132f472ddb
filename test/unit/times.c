#include "model/times.h"

#include <glib.h>
#include <setjmp.h>

#include <cmocka.h>

static void add_intervals(struct times *times, uint64_t ns, uint64_t count) {
  struct coinstr_times record = {.total_ns = ns * count, .max_ns = ns};
  record.buckets[coinstr_bucket_of(ns)] = count;
  times_add_record(times, &record);
}

static void percentiles_are_within_seven_percent(void **state) {
  (void)state;
  for (uint64_t ns = 0; ns < 1000000000000; ns += 1 + ns / 97) {
    struct times times = {0};
    add_intervals(&times, ns, 50);
    add_intervals(&times, 3 * ns, 49);
    add_intervals(&times, 100 * ns, 1);
    assert_in_range(times_percentile(&times, 50) * 100, ns * 93, ns * 107);
    assert_in_range(times_percentile(&times, 99) * 100, 3 * ns * 93, 3 * ns * 107);
    assert_int_equal(times_percentile(&times, 100), 100 * ns);
    times_clear(&times);
  }
}

static void subtraction_forgets_an_older_maximum(void **state) {
  (void)state;
  struct times earlier = {0}, later = {0};
  add_intervals(&earlier, 5000000, 2);
  times_add(&later, &earlier);
  add_intervals(&later, 1000, 3);
  times_subtract(&later, &earlier);
  assert_int_equal(later.count, 3);
  assert_int_equal(later.total_ns, 3000);
  assert_in_range(later.max_ns, 1000, 1125);

  times_add(&later, &earlier);
  add_intervals(&later, 7654321, 1);
  times_subtract(&later, &earlier);
  assert_int_equal(later.max_ns, 7654321);

  times_clear(&later);
  times_add(&later, &earlier);
  times_subtract(&later, &earlier);
  assert_int_equal(later.count + later.total_ns + later.max_ns, 0);
  times_clear(&earlier);
  times_clear(&later);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(percentiles_are_within_seven_percent),
                                     cmocka_unit_test(subtraction_forgets_an_older_maximum)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
