// Ends the slices of coroutines that a longjmp has left.
#include "coinstr.h"
#include "probe_abi.h"
#include "probes/lifecycle.h"

uint64_t COINSTR_PROBE(before_setjmp)(void) {
  return coinstr_current_id();
}

void COINSTR_PROBE(after_setjmp)(uint64_t id) {
  struct visit visit;
  if (coinstr_current_id() == id || !coinstr_begin_visit(&visit, coinstr_enter()))
    return;
  coinstr_take_time(&visit);
  coinstr_visit_abandon(&visit, id);
  coinstr_end_visit(&visit);
}
