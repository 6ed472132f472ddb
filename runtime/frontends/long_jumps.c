// Ends the slices of coroutines that a longjmp has left.
#include "abi/coinstr.h"
#include "abi/probes.h"
#include "core/clock.h"
#include "core/ownership.h"
#include "process/threads.h"

uint64_t COINSTR_PROBE(before_setjmp)(void) {
  return coinstr_current_id();
}

void COINSTR_PROBE(after_setjmp)(uint64_t id) {
  struct thread_state *thread = coinstr_current_id() == id ? NULL : coinstr_enter();
  if (!thread)
    return;
  coinstr_read_clock(thread, true);
  coinstr_abandon_nested(thread, id);
  coinstr_leave(thread);
}
