// Routes Boost.Context's primitives through the runtime, also where a prebuilt library calls them.
//
// The linker's --wrap redirects the calls in this link. For those in shared libraries, each wrapper
// also has the real name, weakly, so that Boost's own may be linked beside it.
#include "spare_context.h"

#include <dlfcn.h>

#define WRAP(name)                                                                                 \
  coinstr_##name __real_##name;                                                                    \
  COINSTR_EXPORT coinstr_##name __wrap_##name;                                                     \
  COINSTR_EXPORT coinstr_##name name __attribute__((weak, alias("__wrap_" #name)))

WRAP(make_fcontext);
WRAP(jump_fcontext);
WRAP(ontop_fcontext);

static coinstr_jump_fcontext own_jump __attribute__((alias("__wrap_jump_fcontext")));
static struct coinstr_fcontext_calls real;

static void *file_of(void *address) {
  Dl_info found = {0};
  dladdr(address, &found);
  return found.dli_fbase;
}

// Unless Boost is linked into this very file, our references to it may be bound to wrappers too.
static struct coinstr_fcontext_calls look_up(void) {
  typedef const struct coinstr_fcontext_calls *finder(void);
  struct coinstr_fcontext_calls linked = {__real_make_fcontext, __real_jump_fcontext,
                                          __real_ontop_fcontext};
  void *volatile jump = (void *)linked.jump; // The compiler takes two names for two functions.
  if (jump != (void *)own_jump && file_of(jump) == file_of((void *)own_jump))
    return linked;
  void *next_wrapper = dlsym(RTLD_NEXT, "__wrap_jump_fcontext");
  void *next = dlsym(RTLD_NEXT, "jump_fcontext");
  if (!next && jump != (void *)own_jump && jump != dlsym(RTLD_DEFAULT, "__wrap_jump_fcontext"))
    return linked;
  if (!next)
    return (struct coinstr_fcontext_calls){coinstr_spare_make, coinstr_spare_jump,
                                           coinstr_spare_on_top};
  if (next == next_wrapper)
    return *((finder *)dlsym(RTLD_NEXT, "coinstr_real_fcontext_calls"))();
  return (struct coinstr_fcontext_calls){
      (coinstr_make_fcontext *)dlsym(RTLD_NEXT, "make_fcontext"), (coinstr_jump_fcontext *)next,
      (coinstr_ontop_fcontext *)dlsym(RTLD_NEXT, "ontop_fcontext")};
}

// An even earlier constructor makes a context before it can jump to one.
__attribute__((constructor(101))) static void find_real_calls(void) {
  if (real.make)
    return;
  real = look_up();
  dlerror(); // A name that was not found is no error of the program's.
}

// For another copy of this file, which comes earlier in the loader's order.
COINSTR_EXPORT const struct coinstr_fcontext_calls *coinstr_real_fcontext_calls(void);
const struct coinstr_fcontext_calls *coinstr_real_fcontext_calls(void) {
  find_real_calls();
  return &real;
}

void *__wrap_make_fcontext(void *top, size_t bytes, coinstr_context_function *function) {
  find_real_calls();
  return COINSTR_PROBE(make_fcontext)(top, bytes, function, &real);
}

struct coinstr_transfer __wrap_jump_fcontext(void *to, void *data) {
  return COINSTR_PROBE(jump_fcontext)(to, data, real.jump);
}

struct coinstr_transfer __wrap_ontop_fcontext(void *to, void *data,
                                              coinstr_on_top_function *function) {
  return COINSTR_PROBE(ontop_fcontext)(to, data, function, real.on_top);
}
