// A scheduler that the plugin does not see tells of its fibers through coinstr.h.
// RUN: %clang -O2 -c %S/Inputs/strand.c
// RUN: for level in 0 2; do \
// RUN:   %clang -O$level -I%src/abi %s strand.o %runtime -o app; %{check_own_counts}; \
// RUN: done

#include "Inputs/pool.h"
#include "Inputs/strand.h"

static struct strand *strands[SLOTS];
static struct coinstr_fiber *traced[SLOTS];
static uint32_t lines[SLOTS];

static void traveller(int slot) {
  LIVE_BY(lines[slot] = __LINE__, strand_pause());
}

static void start_fiber(int slot) {
  char name[] = "script";
  strand_new(&strands[slot], stacks[slot], STACK_BYTES, traveller, slot);
  traced[slot] = coinstr_fiber_create(name, "script.txt", 1);
  name[0] = 'X';
}

static bool resume_fiber(int slot) {
  coinstr_fiber_enter(traced[slot]);
  if (strand_run(strands[slot])) {
    coinstr_fiber_leave(traced[slot], "script.txt", lines[slot]);
    return true;
  }
  coinstr_fiber_end(traced[slot]);
  strand_free(strands[slot]);
  return false;
}

int main(void) {
  coinstr_fiber_enter(NULL);
  coinstr_fiber_leave(NULL, NULL, 0);
  coinstr_fiber_end(NULL);
  run_pool("script script.txt:1");
}
