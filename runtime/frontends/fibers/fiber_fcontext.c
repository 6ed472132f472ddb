// Boost.Context. Each context waits in one of the functions here, with its fiber in a local.
#include "frontends/fibers/fiber_registry.h"
#include "frontends/fibers/fiber_switch.h"

// After a switch the thread may be another, so only these may touch its variables.
#define NEVER_INLINED static __attribute__((noinline))

// The functions that a switch lands in.
#define LANDING __attribute__((section("coinstr_landing"), noinline))
extern HIDDEN const char __start_coinstr_landing[], __stop_coinstr_landing[];

// After a switch, the processor would predict a return to the other stack's caller, and be wrong
// every time. Like Boost, these return by a jump, which is predicted from its own history.
#if defined(__x86_64__) && !defined(__CET__)
#define RETURNS_BY_JUMP __attribute__((function_return("thunk-extern")))
__asm__(".pushsection .text; __x86_return_thunk: pop %r11; jmp *%r11; .popsection");
#else
#define RETURNS_BY_JUMP
#endif

// Marks a transfer whose data is a struct ontop_call.
enum { HAS_ONTOP_CALL = 1 };

// The function that ontop_fcontext is to run on the other stack.
struct ontop_call {
  coinstr_on_top_function *function;
  void *data;
};

struct launch {
  struct context context;
  coinstr_context_function *function;
  coinstr_jump_fcontext *jump;
};

// Boost's classes enter each new context, which jumps straight back. Neither jump is traced: the
// creator runs on, and the second leaves the new fiber waiting to start.
enum { HANDSHAKE_IN = 2, HANDSHAKE_BACK = 1 };

// Returns whether the return of the jump is an arrival.
NEVER_INLINED bool depart_fully(struct context *context, uint64_t frame, uint64_t pc) {
  if (UNLIKELY(coinstr_switching.handshake_jumps)) {
    *context = coinstr_switching.created;
    return coinstr_switching.handshake_jumps-- == HANDSHAKE_BACK;
  }
  coinstr_switch_out(context, (struct stack_mark){pc, frame});
  return true;
}

NEVER_INLINED void arrive_fully(const struct context *context) {
  coinstr_switch_in(context);
}

// A thread's own stack has next to nothing to do, and so saves no registers.
NEVER_INLINED bool depart(struct context *context, void *frame) {
  if (coinstr_switching.running.fiber || coinstr_switching.handshake_jumps || coinstr_hints.exits)
    return depart_fully(context, (uint64_t)frame, (uint64_t)__builtin_return_address(0));
  coinstr_switch_out(context, (struct stack_mark){0});
  return true;
}

NEVER_INLINED void arrive(const struct context *context) {
  if (context->fiber || coinstr_switching.running.fiber)
    arrive_fully(context);
  else
    coinstr_switch_in(context);
}

NEVER_INLINED void set_unwinding(bool is_unwinding) {
  coinstr_switching.running.is_unwinding = is_unwinding;
}

// Boost destroys a fiber by an ontop call that has no data, and throws.
static __attribute__((cold, noinline)) struct coinstr_transfer
run_ontop_call(struct coinstr_transfer transfer) {
  struct ontop_call call = *(const struct ontop_call *)transfer.data;
  transfer = (struct coinstr_transfer){(char *)transfer.context - HAS_ONTOP_CALL, call.data};
  if (call.data)
    return call.function(transfer);
  set_unwinding(true);
  transfer = call.function(transfer);
  set_unwinding(false);
  return transfer;
}

HOT struct coinstr_transfer finish_switch(struct coinstr_transfer transfer) {
  return (uint64_t)transfer.context & HAS_ONTOP_CALL ? run_ontop_call(transfer) : transfer;
}

// Runs on top of the other stack. The call is put off until its fiber has been resumed, so that
// it runs as that fiber, and an exception from it misses no probe.
static struct coinstr_transfer defer_ontop_call(struct coinstr_transfer transfer) {
  const char *landing = __builtin_return_address(0);
  transfer.context = (char *)transfer.context + HAS_ONTOP_CALL;
  bool is_ours = landing >= __start_coinstr_landing && landing <= __stop_coinstr_landing;
  if (is_ours)
    return transfer;
  coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
  return run_ontop_call(transfer);
}

LANDING RETURNS_BY_JUMP struct coinstr_transfer
COINSTR_PROBE(jump_fcontext)(void *to, void *data, coinstr_jump_fcontext *real) {
  struct context context;
  bool arrives = depart(&context, __builtin_frame_address(0));
  struct coinstr_transfer transfer = real(to, data);
  if (LIKELY(arrives))
    arrive(&context);
  return finish_switch(transfer);
}

// A fiber's last act is to have its control block freed from another stack.
NEVER_INLINED void notice_exit(const void *data) {
  const coroutine_record *fiber = coinstr_switching.running.fiber;
  coinstr_hints.exits |= fiber && fiber->frame_address == (uint64_t)data;
}

LANDING RETURNS_BY_JUMP struct coinstr_transfer
COINSTR_PROBE(ontop_fcontext)(void *to, void *data, coinstr_on_top_function *function,
                              coinstr_ontop_fcontext *real) {
  struct context context;
  struct ontop_call call = {function, data};
  notice_exit(data);
  bool arrives = depart(&context, __builtin_frame_address(0));
  struct coinstr_transfer transfer = real(to, &call, defer_ontop_call);
  if (LIKELY(arrives))
    arrive(&context);
  return finish_switch(transfer);
}

NEVER_INLINED void begin(const struct context *context, void *control_block) {
  if (coinstr_switching.handshake_jumps != HANDSHAKE_BACK) {
    coinstr_switch_in(context);
    return;
  }
  coinstr_switching.created = *context;
  coinstr_unregister_fiber(context->fiber);
  PUBLISH(context->fiber->frame_address, (uint64_t)control_block);
}

// Takes what it needs to its own stack, and waits there for the program's first jump.
static LANDING void coinstr_start_fcontext(struct coinstr_transfer transfer) {
  struct launch launch = *(const struct launch *)transfer.data;
  transfer = launch.jump(transfer.context, NULL);
  begin(&launch.context, transfer.data);
  launch.function(finish_switch(transfer));
}

void *COINSTR_PROBE(make_fcontext)(void *top, size_t bytes, coinstr_context_function *function,
                                   const struct coinstr_fcontext_calls *real) {
  struct launch launch = {coinstr_create_context((uint64_t)top - 1, (uint64_t)top, bytes), function,
                          real->jump};
  if (!launch.context.fiber)
    return real->make(top, bytes, function);
  void *context = real->jump(real->make(top, bytes, coinstr_start_fcontext), &launch).context;
  coinstr_switching.handshake_jumps = HANDSHAKE_IN;
  return context;
}
