// The probes around locks. The plugin refers to them weakly, so code that locks but has no
// coroutine needs no runtime.
#ifndef COINSTR_ABI_LOCK_PROBES_H
#define COINSTR_ABI_LOCK_PROBES_H

#include "abi/probes.h"

// A lock's layout, by which the runtime can see whether it is still held.
enum coinstr_lock_kind {
  COINSTR_LOCK_MUTEX,
  COINSTR_LOCK_RWLOCK,
  COINSTR_LOCK_SPIN,
  COINSTR_LOCK_LIBCXX_TIMED,
  COINSTR_LOCK_LIBCXX_SHARED,
};

// After a lock has been taken, and before it is released.
COINSTR_EXPORT void COINSTR_PROBE(locked)(void *lock, uint32_t kind);
COINSTR_EXPORT void COINSTR_PROBE(unlocking)(void *lock, uint32_t kind);

#endif
