// Keeps the latest coroutines that were destroyed by others than their creators, so that a reader
// can tell that someone still awaits one: a lost wakeup.
#ifndef COINSTR_ENDINGS_H
#define COINSTR_ENDINGS_H

#include "core/thread_state.h"

SLOW_PATH void coinstr_add_ending(struct thread_state *thread, const coroutine_record *coroutine,
                                  uint32_t call_site);

// Just before the coroutine's record is freed.
HOT void coinstr_note_ending(struct thread_state *thread, const coroutine_record *coroutine,
                             uint32_t call_site) {
  const coroutine_record *destroyer = coinstr_current(thread);
  if (!destroyer || destroyer->id != coroutine->creator_id)
    coinstr_add_ending(thread, coroutine, call_site);
}

#endif
