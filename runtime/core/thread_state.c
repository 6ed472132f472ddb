#include "core/thread_state.h"

#include "base/shared.h"
#include "core/clock.h"
#include "core/counting.h"
#include "store/pools.h"

#include <sys/prctl.h>

_Static_assert(sizeof(struct thread_state) <= THREAD_STATE_BYTES, "it must fit its record");

static struct thread_state none;
_Thread_local struct thread_state *coinstr_this_thread = &none;

void coinstr_forget_thread_state(void) {
  coinstr_this_thread = &none;
}

void coinstr_name_thread(struct thread_state *thread) {
  syscall(SYS_prctl, PR_GET_NAME, thread->thread->name);
}

void coinstr_start_thread_state(struct thread_state *thread) {
  uint32_t serial = (uint32_t)ADD(coinstr_shared->thread_serials[0], 1) + 1;
  for (uint32_t state = 0; state <= COINSTR_STATE_MASK; state++)
    thread->status[state] = serial << COINSTR_STATE_BITS | state;
  if (!thread->last) {
    thread->free_coroutines = thread->free_labels = EMPTY_FREE_LIST;
    thread->last = &coinstr_shared->untraced;
  }
  thread->record.current_address = 0;
  thread->record.suspending_site = 0;
  thread->jump_frame = 0;
  coinstr_pass_totals_on(thread);
  coinstr_start_clock(thread);
  thread->chain_start_ns = thread->record.now_ns;
}
