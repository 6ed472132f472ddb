// Fibers have the same findings, and C's locks count too.
// RUN: %clang -g -O1 %instrument %s %fibers %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app
// RUN: %{findings} trace | FileCheck %s %{only}
#include "timing.h"

#include <threads.h>
#include <ucontext.h>

static ucontext_t scheduler, fiber;
static mtx_t mutex;
static char stack[1 << 16];

static void work(void) {
  mtx_lock(&mutex);
  // CHECK: blocking-call work line [[@LINE+2]] x1:
  // CHECK: lock-across-await work line [[@LINE+1]] x1:
  swapcontext(&fiber, &scheduler);
  mtx_unlock(&mutex);
  sleep_ms(10);
  swapcontext(&fiber, &scheduler);
}

int main(void) {
  mtx_init(&mutex, mtx_plain);
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &scheduler;
  makecontext(&fiber, work, 0);
  for (int i = 0; i < 3; i++) {
    swapcontext(&scheduler, &fiber);
    sleep_ms(10);
  }
}
