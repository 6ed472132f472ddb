// Thousands of fibers in plain C, which end by uc_link or by setcontext.
// RUN: %clang -g -O0 %instrument %s %fibers %runtime -o app; %{check_own_counts}
// RUN: %clang -g -O2 %instrument %s %fibers %runtime -static -o app; %{check_own_counts}
// The plugin finds these calls, so the plain flags do as well.
// RUN: %clang -g -O2 -flto=thin -fuse-ld=lld %instrument %s %shared_runtime -o app
// RUN: %{check_own_counts}

#include "Inputs/pool.h"

#include <ucontext.h>

static ucontext_t fibers[SLOTS], schedulers[SLOTS];
static bool has_ended[SLOTS];

static void traveller(int slot) {
  LIVE_BY(swapcontext(&fibers[slot], &schedulers[slot]));
  has_ended[slot] = true;
  if (slot % 2)
    setcontext(&schedulers[slot]);
}

static void start_fiber(int slot) {
  getcontext(&fibers[slot]);
  fibers[slot].uc_stack = (stack_t){.ss_sp = stacks[slot], .ss_size = STACK_BYTES};
  fibers[slot].uc_link = &schedulers[slot];
  makecontext(&fibers[slot], (void (*)(void))traveller, 1, slot);
  has_ended[slot] = false;
}

static bool resume_fiber(int slot) {
  swapcontext(&schedulers[slot], &fibers[slot]);
  return !has_ended[slot];
}

int main(void) {
  run_pool("traveller");
}
