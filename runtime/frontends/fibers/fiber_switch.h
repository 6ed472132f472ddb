// Symmetric switches, in which one stack gives way to any other. A thread has at most one such
// fiber running. Its own stack is none, so coroutines that run there go on, around the fiber.
#ifndef COINSTR_FIBER_SWITCH_H
#define COINSTR_FIBER_SWITCH_H

#include "frontends/fibers/fiber.h"

// What is kept with a saved context. All zeros is a stack that is not traced.
struct context {
  coroutine_record *fiber;
  uint64_t stack_top;
  uint64_t stack_bytes;
  uint32_t id;       // Its low half, which tells whether the record is still this fiber's.
  bool is_unwinding; // It is being destroyed, by an exception.
};

struct switching {
  struct context running;
  bool has_time;           // A fiber has left, and the other half of the switch is yet to come.
  uint8_t handshake_jumps; // How many of the next jumps belong to a fiber's creation.
  struct context created;  // That fiber.
  const ucontext_t *saved; // By getcontext, in this slice.
};

extern HIDDEN _Thread_local struct switching coinstr_switching;

// For the whole process.
struct switch_flags {
  bool stacks_are_shared; // Several live fibers may have one stack, which is copied.
  bool has_warned;
};

HOT struct switch_flags *coinstr_switch_flags(void) {
  return STATE_IN(coinstr_shared->fiber_switch, struct switch_flags);
}

struct context coinstr_create_context(uint64_t key, uint64_t stack_top, uint64_t stack_bytes);

// For when the fiber that seemed to be running has left by a switch that we did not see.
void coinstr_lose_track(void);

// For a context whose fiber seemed to have ended, or to be running.
void coinstr_miss_arrival(const struct context *context);

// Finishes the running fiber, or cancels it if it is unwinding.
void coinstr_end_context(void);

HOT bool coinstr_is_on_stack(const struct context *context, uint64_t address) {
  return context->stack_top - address <= context->stack_bytes;
}

// Gives what to arrive at if the running stack is switched back to.
HOT void coinstr_switch_out(struct context *context, struct stack_mark mark) {
  struct switching *switching = &coinstr_switching;
  coroutine_record *fiber = switching->running.fiber;
  if (fiber && UNLIKELY((uint32_t)fiber->id != switching->running.id ||
                        !coinstr_is_on_stack(&switching->running, mark.frame)))
    coinstr_lose_track();
  if (UNLIKELY(coinstr_hints.exits))
    coinstr_end_context();
  if (!switching->running.fiber) {
    context->fiber = NULL;
    coinstr_hints.location = NULL;
    return;
  }
  *context = switching->running;
  switching->running.fiber = NULL;
  switching->has_time = true;
  coinstr_leave_fiber(context->fiber, mark);
}

HOT void coinstr_switch_in(const struct context *context) {
  struct switching *switching = &coinstr_switching;
  if (UNLIKELY(switching->running.fiber))
    coinstr_lose_track();
  bool has_time = switching->has_time;
  switching->has_time = false;
  coroutine_record *fiber = context->fiber;
  if (!fiber)
    return;
  if (UNLIKELY((uint32_t)fiber->id != context->id ||
               coinstr_state_of(fiber) != COINSTR_STATE_SUSPENDED)) {
    coinstr_miss_arrival(context);
    return;
  }
  switching->running = *context;
  coinstr_enter_fiber(fiber, has_time);
}

#endif
