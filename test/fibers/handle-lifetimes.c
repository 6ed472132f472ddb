// RUN: printf '[tickets]\ncreate ticket_take returns handle\ndestroy ticket_drop handle' \
// RUN:   | cat %S/Inputs/strand.table - > table; export COINSTR_FIBER_LIBRARIES=table
// RUN: %clang -g -O2 %instrument %s %S/Inputs/strand.c %fibers %runtime -o app; %{check_counts}
// RUN: %python -m check_replay trace

#include "Inputs/strand.h"

#include <assert.h>
#include <coinstr.h>

// Enough to fill the first levels of the runtime's registry.
enum { CROWD = 20000 };

static char stacks[2][64 * 1024];

// CHECK: function inner {{.*}} created=2 finished=1 cancelled=1 live=0
static void inner(int unused) {
  (void)unused;
  strand_pause();
}

// It runs on while the other is nested in it.
// CHECK: function outer {{.*}} created=1 finished=1 cancelled=0 live=1 slices=2
static void outer(int unused) {
  uint64_t id = coinstr_current_id();
  struct strand *child = NULL;
  strand_new(&child, stacks[1], sizeof stacks[1], inner, unused);
  strand_run(child);
  strand_rewind(child);
  while (strand_run(child))
    assert(coinstr_current_id() == id);
  assert(!strand_run(child) && coinstr_current_id() == id);
  strand_free(child);
}

// CHECK: function idle {{.*}} created=20000 finished=0 cancelled=20000 live=0
static void idle(int unused) {
  (void)unused;
}

// Its handle is the number 0, and nothing names its entry function.
// CHECK: function main {{.*}} created=1 finished=0 cancelled=1 live=0
// CHECK: history {{.*}} lost=0
static int ticket_take(void) {
  return 0;
}
static void ticket_drop(int ticket) {
  (void)ticket;
}

int main(void) {
  static struct strand *parent, *crowd[CROWD];
  strand_new(&parent, stacks[0], sizeof stacks[0], outer, 0);
  strand_run(parent);
  for (int i = 0; i < CROWD; i++)
    strand_new(&crowd[i], stacks[1], sizeof stacks[1], idle, 0);
  for (int i = 0; i < CROWD; i++)
    strand_free(crowd[i]);
  ticket_drop(ticket_take());
}
