// A switch is traced whole before it happens. Nothing can be left on the stack for afterwards: a
// context may be resumed twice, and a scheduler may already have copied the stack away.
#include "frontends/fibers/fiber_switch.h"

#include <stdarg.h>

// Says which fiber a ucontext_t belongs to. It lies at the end of the signal mask, where glibc
// has room for 1,024 signals and the kernel knows 64.
struct __attribute__((may_alias)) tag {
  struct context context;
  uint64_t seal;
};

static struct tag *tag_in(const ucontext_t *saved) {
  return (struct tag *)(&saved->uc_sigmask + 1) - 1;
}

static uint64_t seal_of(const struct context *context) {
  return coinstr_mix((uint64_t)context->fiber, context->id);
}

static void write_tag(ucontext_t *saved, struct context context) {
  *tag_in(saved) = (struct tag){context, seal_of(&context)};
}

// Code that we do not see leaves an old tag, or none.
static struct context read_tag(const ucontext_t *saved) {
#if defined(__x86_64__)
  uint64_t sp = (uint64_t)saved->uc_mcontext.gregs[REG_RSP];
#else
  uint64_t sp = saved->uc_mcontext.sp;
#endif
  const struct tag *tag = tag_in(saved);
  bool is_valid = tag->seal == seal_of(&tag->context) && coinstr_is_on_stack(&tag->context, sp);
  return is_valid ? tag->context : (struct context){0};
}

void COINSTR_PROBE(context_save)(ucontext_t *context) {
  coinstr_switching.saved = context;
  write_tag(context, coinstr_switching.running);
}

// Code that we do not see may have switched to this fiber, which then seems to be suspended.
static void catch_up(const struct context *context, void *frame) {
  if (coinstr_switching.running.fiber || !context->fiber ||
      !coinstr_is_on_stack(context, (uint64_t)frame) ||
      (uint32_t)context->fiber->id != context->id ||
      coinstr_state_of(context->fiber) != COINSTR_STATE_SUSPENDED)
    return;
  coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
  coinstr_switching.has_time = false;
  coinstr_switch_in(context);
}

// Never inlined: the thread may have changed since its caller last looked.
__attribute__((noinline)) void COINSTR_PROBE(context_switch)(ucontext_t *from, const ucontext_t *to,
                                                             void *frame) {
  struct switching *switching = &coinstr_switching;
  struct context target = to ? read_tag(to) : (struct context){0};
  if (target.fiber && target.fiber == switching->running.fiber && (!from || from == to)) {
    coinstr_forget_switch_hints(); // It stays on its stack, as with longjmp.
    return;
  }
  if (from && !switching->running.fiber) {
    struct context saved = read_tag(from);
    catch_up(&saved, frame);
  }
  // Without a saved context there is no way back.
  coinstr_hints.exits |= !from && !switching->saved;
  switching->saved = NULL;
  bool keeps_stack = !PEEK(coinstr_switch_flags()->stacks_are_shared);
  struct context left = {0};
  coinstr_switch_out(&left,
                     (struct stack_mark){keeps_stack ? (uint64_t)__builtin_return_address(0) : 0,
                                         (uint64_t)frame});
  if (from)
    write_tag(from, left);
  coinstr_switch_in(from == to ? &left : &target);
}

void COINSTR_PROBE(stacks_are_shared)(void) {
  PUBLISH(coinstr_switch_flags()->stacks_are_shared, true);
}

static __attribute__((noinline)) void arrive_if_unseen(const struct context *context) {
  if (coinstr_switching.running.fiber != context->fiber)
    coinstr_switch_in(context);
}

static __attribute__((noinline)) void leave_for(const struct context *own, const ucontext_t *link) {
  catch_up(own, __builtin_frame_address(0));
  coinstr_switching.saved = NULL;
  COINSTR_PROBE(context_switch)(NULL, link, __builtin_frame_address(0));
}

// A function ignores arguments beyond its own.
#define FOUR(each, a) each(a##0), each(a##1), each(a##2), each(a##3)
#define SIXTEEN(each) FOUR(each, a), FOUR(each, b), FOUR(each, c), FOUR(each, d)
#define PARAMETER(name) long name
#define ARGUMENT(name) name
#define FOUR_FROM(at) (at)[0], (at)[1], (at)[2], (at)[3]
_Static_assert(COINSTR_MAX_CONTEXT_ARGUMENTS == 16, "as many as SIXTEEN gives");

static void coinstr_start_ucontext(void (*function)(SIXTEEN(PARAMETER)), const ucontext_t *link,
                                   coroutine_record *fiber, uint64_t stack_top,
                                   uint64_t stack_bytes, uint64_t id, SIXTEEN(PARAMETER)) {
  const struct context own = {fiber, stack_top, stack_bytes, (uint32_t)id, false};
  arrive_if_unseen(&own);
  function(SIXTEEN(ARGUMENT));
  leave_for(&own, link);
}

void COINSTR_PROBE(makecontext)(ucontext_t *context, void (*function)(void), int count, ...) {
  long given[COINSTR_MAX_CONTEXT_ARGUMENTS] = {0};
  va_list list;
  va_start(list, count);
  for (int i = 0; i < count && i < COINSTR_MAX_CONTEXT_ARGUMENTS; i++)
    given[i] = va_arg(list, long);
  va_end(list);
  if (coinstr_switching.saved == context)
    coinstr_switching.saved = NULL;

  // A new fiber ends the last one that had its stack, or, if stacks are shared, its ucontext_t.
  uint64_t top = (uint64_t)context->uc_stack.ss_sp + context->uc_stack.ss_size;
  uint64_t key = PEEK(coinstr_switch_flags()->stacks_are_shared) ? (uint64_t)context : top - 1;
  struct context made = coinstr_create_context(key, top, context->uc_stack.ss_size);
  write_tag(context, made);
#define GIVEN FOUR_FROM(given), FOUR_FROM(given + 4), FOUR_FROM(given + 8), FOUR_FROM(given + 12)
  if (made.fiber)
    makecontext(context, (void (*)(void))coinstr_start_ucontext, 6 + COINSTR_MAX_CONTEXT_ARGUMENTS,
                function, context->uc_link, made.fiber, top, made.stack_bytes, (uint64_t)made.id,
                GIVEN);
  else
    makecontext(context, function, count, GIVEN);
}
