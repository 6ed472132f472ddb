#include "reader/tournament.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { MAX_ENTRANTS = 37 };

static void the_winner_is_always_the_earliest(void **state) {
  (void)state;
  unsigned seed = 1;
  for (size_t count = 1; count <= MAX_ENTRANTS; count++) {
    uint64_t times[MAX_ENTRANTS];
    struct entrant nodes[MAX_ENTRANTS];
    for (size_t i = 0; i < count; i++)
      times[i] = (uint64_t)rand_r(&seed) % 50;
    struct tournament tournament = {.nodes = nodes, .count = count};
    nodes[0] = tournament_play(&tournament, times, 1);
    for (int step = 0; step < 2000; step++) {
      uint64_t *earliest = &times[nodes[0].index];
      assert_int_equal(nodes[0].time_ns, *earliest);
      for (size_t i = 0; i < count; i++)
        assert_true(*earliest <= times[i]);
      *earliest += (uint64_t)rand_r(&seed) % (step % 4 ? 3 : 200);
      tournament_replay(&tournament, *earliest);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_winner_is_always_the_earliest)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
