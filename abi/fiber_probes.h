// The probes for stackful coroutines: what the plugin emits, and what libcoinstr_fibers.a calls.
#ifndef COINSTR_ABI_FIBER_PROBES_H
#define COINSTR_ABI_FIBER_PROBES_H

#include "abi/probes.h"

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

// A fiber's descriptor has these sites. Those of its switches are made as they are reached.
enum { COINSTR_FIBER_ENTRY, COINSTR_FIBER_INITIAL, COINSTR_FIBER_FINAL, COINSTR_FIBER_SITES };

// A list of the functions that a new fiber may run. Its last element has no function, and stands
// for an entry function that is not given. An element with no descriptor is not traced.
struct coinstr_fiber_entry {
  void *function;
  struct coinstr_descriptor *descriptor;
};

// Each pair goes around a call, and tells of what that call may do. An outer pair overrides those
// inside it, since it is nearer to the user's code.
COINSTR_EXPORT void COINSTR_PROBE(may_create)(const struct coinstr_fiber_entry *entries,
                                              void *function, void *return_address);
COINSTR_EXPORT void COINSTR_PROBE(may_have_created)(void);
COINSTR_EXPORT void COINSTR_PROBE(may_switch)(const struct coinstr_descriptor *location);
COINSTR_EXPORT void COINSTR_PROBE(may_have_switched)(void);

// The next switch finishes the running fiber: whichever it is, or if this is its entry function.
COINSTR_EXPORT void COINSTR_PROBE(fiber_exits)(void);
COINSTR_EXPORT void COINSTR_PROBE(entry_returns)(const struct coinstr_descriptor *descriptor);

// For a library with a resume call on a handle. `entry` is what was given to may_create.
enum { COINSTR_HANDLE_IS_INDIRECT = 1, COINSTR_ENTRY_IS_INDIRECT = 2 };
COINSTR_EXPORT void COINSTR_PROBE(handle_created)(void *handle, uint32_t indirections);
COINSTR_EXPORT struct coinstr_coroutine_record *COINSTR_PROBE(handle_enter)(void *handle);
COINSTR_EXPORT void COINSTR_PROBE(handle_leave)(struct coinstr_coroutine_record *fiber);
COINSTR_EXPORT void COINSTR_PROBE(handle_reset)(void *handle);
COINSTR_EXPORT void COINSTR_PROBE(handle_destroy)(void *handle);

// In place of makecontext.
enum { COINSTR_MAX_CONTEXT_ARGUMENTS = 16 };
COINSTR_EXPORT void COINSTR_PROBE(makecontext)(ucontext_t *context, void (*function)(void),
                                               int count, ...);

// Before getcontext, and before swapcontext or, with no `from`, setcontext. `frame` is the
// caller's frame pointer.
COINSTR_EXPORT void COINSTR_PROBE(context_save)(ucontext_t *context);
COINSTR_EXPORT void COINSTR_PROBE(context_switch)(ucontext_t *from, const ucontext_t *to,
                                                  void *frame);

// Before makecontext, in a scheduler that copies stacks.
COINSTR_EXPORT void COINSTR_PROBE(stacks_are_shared)(void);

// After a call that makes a context, in place of may_have_created. With `has_handshake`, the
// creator is about to jump to the context and be jumped back to.
COINSTR_EXPORT void COINSTR_PROBE(context_made)(uint32_t has_handshake);

// Newer versions of Boost export C++ functions, which pass their calls on to the C ones.
#define MANGLED_make_fcontext "_ZN5boost7context6detail13make_fcontextEPvmPFvNS1_10transfer_tEE"
#define MANGLED_jump_fcontext "_ZN5boost7context6detail13jump_fcontextEPvS2_"
#define MANGLED_ontop_fcontext                                                                     \
  "_ZN5boost7context6detail14ontop_fcontextEPvS2_PFNS1_10transfer_tES3_E"

// Boost.Context's three primitives, each given the real ones.
struct coinstr_transfer {
  void *context;
  void *data;
};

typedef void coinstr_context_function(struct coinstr_transfer transfer);
typedef struct coinstr_transfer coinstr_on_top_function(struct coinstr_transfer transfer);
typedef void *coinstr_make_fcontext(void *top, size_t bytes, coinstr_context_function *function);
typedef struct coinstr_transfer coinstr_jump_fcontext(void *to, void *data);
typedef struct coinstr_transfer coinstr_ontop_fcontext(void *to, void *data,
                                                       coinstr_on_top_function *function);

struct coinstr_fcontext_calls {
  coinstr_make_fcontext *make;
  coinstr_jump_fcontext *jump;
  coinstr_ontop_fcontext *on_top;
};

COINSTR_EXPORT void *COINSTR_PROBE(make_fcontext)(void *top, size_t bytes,
                                                  coinstr_context_function *function,
                                                  const struct coinstr_fcontext_calls *real);
COINSTR_EXPORT struct coinstr_transfer COINSTR_PROBE(jump_fcontext)(void *to, void *data,
                                                                    coinstr_jump_fcontext *real);
COINSTR_EXPORT struct coinstr_transfer
    COINSTR_PROBE(ontop_fcontext)(void *to, void *data, coinstr_on_top_function *function,
                                  coinstr_ontop_fcontext *real);

#endif
