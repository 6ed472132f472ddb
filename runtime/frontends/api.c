// The calls of coinstr.h that concern the running coroutine.
#include "abi/coinstr.h"
#include "abi/probes.h"
#include "core/events.h"
#include "process/threads.h"
#include "store/labels.h"

static const coroutine_record *find_current(void) {
  if (UNLIKELY(!coinstr_is_set_up(coinstr_this_thread)))
    coinstr_recover_state();
  return coinstr_current(coinstr_this_thread);
}

COINSTR_EXPORT uint64_t coinstr_current_id(void) {
  const coroutine_record *current = find_current();
  return current ? current->id : 0;
}

COINSTR_EXPORT void coinstr_set_label(const char *label) {
  if (!find_current())
    return;
  struct thread_state *thread = coinstr_try_enter();
  if (!thread) {
    coinstr_count_loss(COINSTR_LOST_LABELS, 1);
    return;
  }
  coroutine_record *coroutine = coinstr_current(thread);
  uint64_t old_label = coroutine->label_address;
  uint64_t new_label = label ? coinstr_make_label(&thread->free_labels, label) : 0;
  coinstr_begin_change(coroutine);
  coroutine->label_address = new_label;
  coinstr_end_change(coroutine);
  coinstr_drop_label(&thread->free_labels, old_label);
  coinstr_write_label(thread);
  coinstr_leave(thread);
}
