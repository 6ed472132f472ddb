// A library of the user's own, from the table that COINSTR_FIBER_LIBRARIES names.
// RUN: export COINSTR_FIBER_LIBRARIES=%S/Inputs/strand.table
// RUN: %clang -g -O0 %instrument %s %S/Inputs/strand.c %fibers %runtime -o app
// RUN: %{check_own_counts}
// Here the library is prebuilt, and the table is as Windows would save it.
// RUN: %clang -O2 -c %S/Inputs/strand.c
// RUN: (printf '\xef\xbb\xbf'; sed 's/$/\r\n/' %S/Inputs/strand.table) > table
// RUN: export COINSTR_FIBER_LIBRARIES=table
// RUN: %clang -g -O2 %instrument %s strand.o %fibers %runtime -o app; %{check_own_counts}
//
// RUN: printf '[mine]\n\nresume run _\n' > table
// RUN: not %clang %instrument -c %s 2>&1 | FileCheck %s --check-prefix=HANDLE
// HANDLE: cannot use the table of fiber libraries table: line 3 does not say which parameter
// RUN: echo 'resum run handle' > table
// RUN: not %clang %instrument -c %s 2>&1 | FileCheck %s --check-prefix=ROLE
// ROLE: line 1 does not start with a role
// RUN: rm table
// RUN: not %clang %instrument -c %s 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: cannot use the table of fiber libraries table: No such file

#include "Inputs/pool.h"
#include "Inputs/strand.h"

static struct strand *strands[SLOTS];

static void traveller(int slot) {
  LIVE_BY(strand_pause());
  if (slot % 2)
    strand_quit();
}

static void start_fiber(int slot) {
  strand_new(&strands[slot], stacks[slot], STACK_BYTES, traveller, slot);
}

static bool resume_fiber(int slot) {
  bool goes_on = strand_run(strands[slot]);
  if (!goes_on)
    strand_free(strands[slot]);
  return goes_on;
}

int main(void) {
  run_pool("traveller");
}
