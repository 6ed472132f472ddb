// Routes Boost.Context's primitives through the runtime, also where a prebuilt library calls them.
//
// The linker's --wrap redirects the calls in this link. For those in shared libraries, each wrapper
// also has the real name, weakly, so that Boost's own may be linked beside it.
#include "frontends/boost_context/spare_context.h"

#include <dlfcn.h>

#define ALIAS(name, identifier, symbol)                                                            \
  COINSTR_EXPORT coinstr_##name identifier __asm__(symbol)                                         \
      __attribute__((weak, alias("__wrap_" #name)))

#define WRAP(name)                                                                                 \
  coinstr_##name __real_##name;                                                                    \
  COINSTR_EXPORT coinstr_##name __wrap_##name;                                                     \
  ALIAS(name, name, #name);                                                                        \
  ALIAS(name, mangled_##name, MANGLED_##name);                                                     \
  ALIAS(name, wrap_mangled_##name, "__wrap_" MANGLED_##name)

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

static bool find_in_this_file(void) {
  void *volatile jump = (void *)__real_jump_fcontext; // Else two names pass for two functions.
  real = (struct coinstr_fcontext_calls){__real_make_fcontext, __real_jump_fcontext,
                                         __real_ontop_fcontext};
  return jump != (void *)own_jump && file_of(jump) == file_of((void *)own_jump);
}

static bool find_by_names(void *scope, const char *make, const char *jump, const char *on_top) {
  real = (struct coinstr_fcontext_calls){(coinstr_make_fcontext *)dlsym(scope, make),
                                         (coinstr_jump_fcontext *)dlsym(scope, jump),
                                         (coinstr_ontop_fcontext *)dlsym(scope, on_top)};
  return real.jump && real.jump != own_jump &&
         (void *)real.jump != dlsym(scope, "__wrap_jump_fcontext");
}

static bool find_in(void *scope) {
  return find_by_names(scope, "make_fcontext", "jump_fcontext", "ontop_fcontext") ||
         find_by_names(scope, MANGLED_make_fcontext, MANGLED_jump_fcontext, MANGLED_ontop_fcontext);
}

// A library may have a copy of this file, which hides Boost's names from us.
typedef const struct coinstr_fcontext_calls *finder(void);
COINSTR_EXPORT finder coinstr_real_fcontext_calls;

static bool ask_next_copy(void) {
  finder *next = (finder *)dlsym(RTLD_NEXT, "coinstr_real_fcontext_calls");
  if (next)
    real = *next();
  return next;
}

// An even earlier constructor makes a context before it can jump to one.
__attribute__((constructor(101))) static void find_real_calls(void) {
  if (real.make)
    return;
  if (!find_in_this_file() && !find_in(RTLD_NEXT) && !ask_next_copy() && !find_in(RTLD_DEFAULT))
    real = (struct coinstr_fcontext_calls){coinstr_spare_make, coinstr_spare_jump,
                                           coinstr_spare_on_top};
  dlerror(); // A name that was not found is no error of the program's.
}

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
