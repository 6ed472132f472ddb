// The callbacks that the compiler's guards need, for programs that have none. Nothing else is in
// this file, so that a static link takes it only then.
#include "abi/probes.h"
#include "base/system.h"

#include <dlfcn.h>
#include <errno.h>

typedef void guard_callback(uint32_t *guard);
typedef void init_callback(uint32_t *start, uint32_t *stop);

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler's names.
COINSTR_EXPORT __attribute__((weak)) guard_callback __sanitizer_cov_trace_pc_guard;
COINSTR_EXPORT __attribute__((weak)) init_callback __sanitizer_cov_trace_pc_guard_init;

// These definitions would hide those of a library that is linked later, so they pass calls on.
static guard_callback *next_guard;

static void *find_next(const char *name) {
  int saved_errno = errno;
  void *next = dlsym(RTLD_NEXT, name);
  if (!next)
    dlerror(); // The program must not find our failure there.
  errno = saved_errno;
  return next;
}

void __sanitizer_cov_trace_pc_guard(uint32_t *guard) {
  guard_callback *next = PEEK(next_guard);
  if (UNLIKELY(next))
    next(guard);
}

void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, uint32_t *stop) {
  PUBLISH(next_guard, (guard_callback *)find_next("__sanitizer_cov_trace_pc_guard"));
  init_callback *next = (init_callback *)find_next("__sanitizer_cov_trace_pc_guard_init");
  if (next)
    next(start, stop);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
