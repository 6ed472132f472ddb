// The less usual ways to use ucontext.
// RUN: %clang -g -O0 %instrument %s %fibers %runtime -o app; %{check_counts}
// RUN: %clang -g -O2 %instrument %s %fibers %runtime -o app; %{check_counts}
// RUN: %python -m check_replay trace
// RUN: COINSTR_OPTIONS=enabled=0 ./app untraced

#include <assert.h>
#include <coinstr.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

static ucontext_t home, contexts[2];
static char stacks[2][64 * 1024];
static bool is_traced;

static ucontext_t *prepare(int slot, ucontext_t *link) {
  getcontext(&contexts[slot]);
  contexts[slot].uc_stack = (stack_t){.ss_sp = stacks[slot], .ss_size = sizeof stacks[slot]};
  contexts[slot].uc_link = link;
  return &contexts[slot];
}

// The entry function is known only at run time.
static __attribute__((noinline)) void spawn(int slot, void (*function)(void), ucontext_t *link) {
  makecontext(prepare(slot, link), function, 0);
}

// CHECK: coroutines created=10 finished=7 cancelled=2 live=1
// CHECK-NEXT: function many_arguments ucontext-idioms.c:[[@LINE+2]] created=1 finished=1
// CHECK-NEXT: initial
static void many_arguments(int a, int b, int c, int d, int e, int f, int g, int h, long *sum) {
  *sum = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

// CHECK-NEXT: function ping {{.*}} finished=1
// CHECK: switch ucontext-idioms.c:[[@LINE+5]]:5 resumes=3 {{.*}} awaiter=swapcontext
static void ping(void) {
  uint64_t id = coinstr_current_id();
  for (int i = 0; i < 3; i++) {
    errno = EDOM;
    swapcontext(&contexts[0], &contexts[1]);
    assert(coinstr_current_id() == id && errno == EDOM && !id == !is_traced);
  }
}

// It is resumed for the last time by the other's uc_link.
// CHECK-NEXT: function pong {{.*}} finished=1
// CHECK: switch ucontext-idioms.c:[[@LINE+4]]:5 resumes=3
static void pong(void) {
  uint64_t id = coinstr_current_id();
  for (int i = 0; i < 3; i++) {
    swapcontext(&contexts[1], &contexts[0]);
    assert(coinstr_current_id() == id);
  }
}

// CHECK-NEXT: function saves_then_sets {{.*}} finished=1
// CHECK: switch ucontext-idioms.c:[[@LINE+6]]:5 resumes=1 {{.*}} awaiter=setcontext
static void saves_then_sets(void) {
  volatile uint64_t id = coinstr_current_id();
  volatile int passes = 0;
  getcontext(&contexts[0]);
  if (passes++ == 0)
    setcontext(&home);
  assert(coinstr_current_id() == id);
  setcontext(&home);
}

// CHECK-NEXT: function loops_in_place {{.*}} finished=1 cancelled=0 live=0 slices=2
static void loops_in_place(void) {
  ucontext_t top;
  volatile int passes = 0;
  getcontext(&top);
  if (passes++ < 3)
    setcontext(&top);
}

// CHECK: function abandoned {{.*}} created=3 finished=0 cancelled=2 live=1
// CHECK: switch {{.*}} resumes=0 declined=0 hops=0 waiting=1
static void abandoned(void) {
  swapcontext(&contexts[0], &home);
}

// CHECK-NEXT: function returns_home {{.*}} created=2 finished=2
static void returns_home(void) {}

// CHECK-NOT: function
// CHECK: history {{.*}} lost=0
COINSTR_IGNORE static void left_out(void) {
  assert(!coinstr_current_id());
}

int main(int argc, char **argv) {
  (void)argv;
  is_traced = argc == 1;
  long sum = 0;
  makecontext(prepare(0, &home), (void (*)(void))many_arguments, 9, 1, 2, 3, 4, 5, 6, 7, 8, &sum);
  swapcontext(&home, &contexts[0]);
  assert(sum == 204);

  spawn(0, ping, &contexts[1]);
  spawn(1, pong, &home);
  swapcontext(&home, &contexts[0]);

  spawn(0, saves_then_sets, NULL);
  swapcontext(&home, &contexts[0]);
  swapcontext(&home, &contexts[0]);

  void (*const others[])(void) = {loops_in_place, left_out, abandoned, abandoned, abandoned};
  for (int i = 0; i < 5; i++) {
    spawn(0, others[i], &home);
    swapcontext(&home, &contexts[0]);
  }

  // One saved context is resumed twice.
  static int returns;
  spawn(1, returns_home, &home);
  swapcontext(&home, &contexts[1]);
  if (returns++ == 0) {
    spawn(1, returns_home, &home);
    setcontext(&contexts[1]);
  }
  assert(!coinstr_current_id());
}
