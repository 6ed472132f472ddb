// The runtime's one lock, which guards the shared state. Only slow paths take it.
#ifndef COINSTR_LOCK_H
#define COINSTR_LOCK_H

#include "base/compiler.h"

// Whatever happens between these two leaves errno as it was. Signals wait meanwhile, since a
// handler might fork, exit or never return.
void coinstr_lock(void);
void coinstr_unlock(void);

// How long this thread has waited for the lock, held it or done other slow work of the runtime's.
// The checks take this out of what they blame on the program, and reset it.
extern HIDDEN _Thread_local uint64_t coinstr_overhead_ns;

#endif
