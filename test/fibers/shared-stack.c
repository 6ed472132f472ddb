// Live fibers take turns on one stack, which the scheduler copies out before it switches.
// RUN: %clang -g -O0 %instrument %s %fibers %runtime -o app; %{check_counts}
// RUN: %clang -g -O2 %instrument %s %fibers %runtime -o app; %{check_counts}
// CHECK: coroutines created=5 finished=5 cancelled=0 live=0
// CHECK: switch {{.*}} resumes=15
// CHECK: history {{.*}} lost=0

#include <assert.h>
#include <coinstr.h>
#include <string.h>
#include <ucontext.h>

enum { FIBERS = 5, YIELDS = 3, STACK_BYTES = 64 * 1024 };

static char stack[STACK_BYTES];
static ucontext_t home;
static struct fiber {
  ucontext_t context;
  size_t used;
  char copy[STACK_BYTES];
} fibers[FIBERS];

static __attribute__((noinline)) void copy_out(struct fiber *fiber) {
  const char *low = __builtin_frame_address(0);
  fiber->used = (size_t)(stack + STACK_BYTES - low);
  memcpy(fiber->copy, low, fiber->used);
}

static void tenant(struct fiber *fiber) {
  uint64_t id = coinstr_current_id();
  for (int i = 0; i < YIELDS; i++) {
    copy_out(fiber);
    swapcontext(&fiber->context, &home);
    assert(id && coinstr_current_id() == id);
  }
}

static void resume(struct fiber *fiber) {
  if (fiber->used) {
    memcpy(stack + STACK_BYTES - fiber->used, fiber->copy, fiber->used);
  } else {
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    fiber->context.uc_link = &home;
    makecontext(&fiber->context, (void (*)(void))tenant, 1, fiber);
  }
  swapcontext(&home, &fiber->context);
}

int main(void) {
  for (int turn = 0; turn < FIBERS * (YIELDS + 1); turn++)
    resume(&fibers[turn % FIBERS]);
}
