#include "frontends/fibers/fiber_switch.h"

#include "base/warn.h"
#include "process/process.h"

#include <errno.h>

_Thread_local struct switching coinstr_switching;

struct context coinstr_create_context(uint64_t key, uint64_t stack_top, uint64_t stack_bytes) {
  coroutine_record *fiber = coinstr_create_hinted_fiber(key);
  return (struct context){fiber, stack_top, stack_bytes, fiber ? (uint32_t)fiber->id : 0, false};
}

// For a fiber whose stack is not to be unwound.
static void leave_unmarked(coroutine_record *fiber) {
  coinstr_leave_fiber(fiber, (struct stack_mark){0});
}

void coinstr_lose_track(void) {
  struct context lost = coinstr_switching.running;
  coinstr_switching.running.fiber = NULL;
  coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
  if ((uint32_t)lost.fiber->id != lost.id || !coinstr_runs_on(lost.fiber, coinstr_this_thread))
    return;
  coinstr_forget_switch_hints();
  leave_unmarked(lost.fiber);
}

void coinstr_miss_arrival(const struct context *context) {
  coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
  // Most likely a new fiber on its stack was taken for its end.
  if ((uint32_t)context->fiber->id != context->id)
    PUBLISH(coinstr_switch_flags()->stacks_are_shared, true);
}

void coinstr_end_context(void) {
  struct context *running = &coinstr_switching.running;
  if (running->fiber) {
    coinstr_hints.exits = !running->is_unwinding;
    leave_unmarked(running->fiber);
    coinstr_destroy_fiber(running->fiber);
    running->fiber = NULL;
    coinstr_switching.has_time = true;
  }
  coinstr_hints.exits = false;
}

void COINSTR_PROBE(context_made)(uint32_t has_handshake) {
  if (!has_handshake)
    coinstr_switching.handshake_jumps = 0;
  if (!coinstr_hints.entries)
    return;
  coinstr_hints.entries = NULL;
  int saved_errno = errno;
  if (!coinstr_is_in_probe() && coinstr_start_tracing()) {
    coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
    if (!__atomic_exchange_n(&coinstr_switch_flags()->has_warned, true, __ATOMIC_RELAXED))
      WARN("this program's fibers are not traced, and coroutines that run on them may get wrong "
           "figures; Boost.Context needs the flags of coinstr-fibers");
  }
  errno = saved_errno;
}
