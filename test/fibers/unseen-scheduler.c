// A switch into a fiber that the plugin cannot see is noticed late, and counted as lost.
// RUN: %clang -g -O2 %instrument %s %runtime -o app; %{check_counts}
// RUN: %coinstr check trace
// RUN: %coinstr report --json trace | jq -e '.losses.switches == 3'

#include "coinstr.h"

#include <assert.h>
#include <ucontext.h>

static ucontext_t scheduler, fiber;
static char stack[1 << 16];

// CHECK: coroutines created=1 finished=1 cancelled=0 live=0
static void work(void) {
  for (int i = 0; i < 3; i++) {
    // CHECK: switch unseen-scheduler.c:[[#@LINE+1]]:{{[0-9]+}} resumes=3
    swapcontext(&fiber, &scheduler);
  }
}

int main(void) {
  int (*volatile unseen_switch)(ucontext_t *, const ucontext_t *) = swapcontext;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, work, 0);
  for (int i = 0; i < 4; i++) {
    unseen_switch(&scheduler, &fiber);
    assert(coinstr_current_id() == 0);
  }
}
