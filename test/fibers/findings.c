// Fibers get the findings and the coverage that C++20 coroutines get, also in a forked child.
// RUN: %clang -g -O1 -fsanitize-coverage=trace-pc-guard %instrument -c %s -o app.o
// RUN: %clang app.o %fibers %runtime -o app; COINSTR_OPTIONS=output=trace ./app
// RUN: not %coinstr check --json trace > findings
// RUN: jq -r '.findings[] | "\(.function) \(.kind)"' findings | sort | FileCheck %s
// RUN: %coinstr coverage --json trace \
// RUN:   | jq -e '[.guards[] | select(.function == "nap" and .hits > 0) | .coroutine] == ["sleeper"]'
// CHECK: forgotten leak
// CHECK: sleeper blocking-call
// CHECK: spinner stall

#include "timing.h"

#include <assert.h>
#include <coinstr.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static ucontext_t home, away;
static char stack[64 * 1024];

static __attribute__((noinline)) void nap(void) {
  sleep_ms(30);
}

static void sleeper(void) {
  nap();
}

static void spinner(void) {
  int64_t end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 150000000;
  while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end) {
  }
}

static pid_t child;

static void forker(void) {
  uint64_t id = coinstr_current_id();
  child = fork();
  swapcontext(&away, &home);
  assert(coinstr_current_id() == id);
}

static void forgotten(void) {
  swapcontext(&away, &home);
}

static void start(void (*function)(void)) {
  getcontext(&away);
  away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  away.uc_link = &home;
  makecontext(&away, function, 0);
  swapcontext(&home, &away);
  assert(!coinstr_current_id());
}

int main(void) {
  start(forker);
  swapcontext(&home, &away);
  if (!child)
    _exit(coinstr_current_id() != 0);
  int status = 1;
  wait(&status);
  start(sleeper);
  start(spinner);
  start(forgotten);
  return status != 0;
}
