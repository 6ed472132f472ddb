// Fibers that are resumed by a call, which returns when they yield. They nest in their resumer, as
// C++20 coroutines do. The plugin finds a library's calls, and a scheduler makes those of
// coinstr.h.
#include "abi/coinstr.h"
#include "frontends/fibers/fiber.h"
#include "frontends/fibers/fiber_registry.h"

static void *follow(void *pointer, bool is_indirect) {
  return is_indirect && pointer ? *(void **)pointer : pointer;
}

void COINSTR_PROBE(handle_created)(void *handle, uint32_t indirections) {
  handle = follow(handle, indirections & COINSTR_HANDLE_IS_INDIRECT);
  if (handle && coinstr_hints.entries) {
    coinstr_hints.function =
        follow(coinstr_hints.function, indirections & COINSTR_ENTRY_IS_INDIRECT);
    coinstr_create_hinted_fiber((uint64_t)handle);
  }
  coinstr_hints.entries = NULL;
}

// Returns NULL if the library is about to refuse.
static coroutine_record *enter(coroutine_record *fiber) {
  coinstr_forget_switch_hints();
  if (!fiber)
    return NULL;
  bool is_suspended = coinstr_state_of(fiber) == COINSTR_STATE_SUSPENDED;
  coinstr_enter_fiber(fiber, false);
  return is_suspended ? fiber : NULL;
}

coroutine_record *COINSTR_PROBE(handle_enter)(void *handle) {
  return enter(coinstr_find_fiber((uint64_t)handle));
}

void COINSTR_PROBE(handle_leave)(coroutine_record *fiber) {
  if (fiber)
    coinstr_leave_fiber(fiber, (struct stack_mark){0});
  else
    coinstr_forget_switch_hints();
}

void COINSTR_PROBE(entry_returns)(const struct coinstr_descriptor *descriptor) {
  const coroutine_record *current = coinstr_current(coinstr_this_thread);
  if (current && current->entry == PEEK(descriptor->first_site))
    coinstr_hints.exits = true;
}

void COINSTR_PROBE(handle_reset)(void *handle) {
  coroutine_record *fiber = coinstr_find_fiber((uint64_t)handle);
  if (fiber && !coinstr_is_unstarted(fiber))
    coinstr_reset_fiber(fiber);
}

void COINSTR_PROBE(handle_destroy)(void *handle) {
  coinstr_destroy_fiber(coinstr_find_fiber((uint64_t)handle));
}

COINSTR_EXPORT struct coinstr_fiber *coinstr_fiber_create(const char *name, const char *file,
                                                          uint32_t line) {
  union fiber_descriptor room;
  uint64_t caller = (uint64_t)__builtin_return_address(0);
  return (struct coinstr_fiber *)coinstr_create_fiber(
      coinstr_describe_fiber(&room, name ? name : "fiber", file, line),
      (struct origin){caller, caller});
}

COINSTR_EXPORT void coinstr_fiber_enter(struct coinstr_fiber *fiber) {
  enter((coroutine_record *)fiber);
}

static void leave_if_running(coroutine_record *fiber) {
  bool is_running = fiber && coinstr_state_of(fiber) == COINSTR_STATE_RUNNING;
  COINSTR_PROBE(handle_leave)(is_running ? fiber : NULL);
}

COINSTR_EXPORT void coinstr_fiber_leave(struct coinstr_fiber *fiber, const char *file,
                                        uint32_t line) {
  union fiber_descriptor room;
  coinstr_hints.exits = false;
  coinstr_hints.location = fiber ? coinstr_describe_fiber(&room, NULL, file, line) : NULL;
  leave_if_running((coroutine_record *)fiber);
}

COINSTR_EXPORT void coinstr_fiber_end(struct coinstr_fiber *fiber) {
  coinstr_hints.exits = true;
  leave_if_running((coroutine_record *)fiber);
  coinstr_destroy_fiber((coroutine_record *)fiber);
}
