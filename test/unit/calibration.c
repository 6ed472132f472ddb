// The rate of a counter, from what it was seen to do and what it states.
#include "base/calibration.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// The nanoseconds that a second of ticks comes to, to the nearest microsecond.
static uint64_t second_us(uint64_t hz, uint64_t scale) {
  return (coinstr_ticks_to_ns(&(struct coinstr_clock){0, scale}, hz) + 500) / 1000;
}

static void a_slow_counter_is_taken_at_its_word(void **state) {
  (void)state;
  assert_int_equal(second_us(1000000, coinstr_counter_scale(101, 100000, 1000000)), 1000000);
  assert_int_equal(second_us(25000000, coinstr_counter_scale(2499, 100040, 25000000)), 1000000);
}

static void unless_it_is_seen_to_run_at_another_rate(void **state) {
  (void)state;
  assert_int_equal(second_us(25000000, coinstr_counter_scale(2500, 100000, 24000000)), 1000000);
}

static void one_that_states_no_rate_is_measured(void **state) {
  (void)state;
  assert_int_equal(second_us(2600000000, coinstr_counter_scale(260000, 100000, 0)), 1000000);
  assert_int_equal(second_us(2600000000, coinstr_counter_scale(26000000000, 10000000000, 0)),
                   1000000);
}

static void one_that_stands_still_is_not_used(void **state) {
  (void)state;
  assert_int_equal(coinstr_counter_scale(0, 100000, 0), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_slow_counter_is_taken_at_its_word),
                                     cmocka_unit_test(unless_it_is_seen_to_run_at_another_rate),
                                     cmocka_unit_test(one_that_states_no_rate_is_measured),
                                     cmocka_unit_test(one_that_stands_still_is_not_used)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
