// The calls of coinstr.h that concern the running coroutine.
#include "coinstr.h"

#include "base/text.h"
#include "probe_abi.h"
#include "probes/coroutine.h"
#include "probes/labels.h"
#include "process/process.h"
#include "storage/history.h"

#include <errno.h>

COINSTR_EXPORT uint64_t coinstr_current_id(void) {
  if (!coinstr_own_lane)
    coinstr_recover_lane();
  const struct lane *lane = coinstr_own_lane;
  return lane && coinstr_current(lane) ? coinstr_current(lane)->id : 0;
}

// Cuts between UTF-8 characters.
static uint32_t kept_length(const char *text) {
  size_t room = sizeof((struct coinstr_label_record *)0)->text - 1;
  size_t length = coinstr_length(text, room);
  while (length > room - 3 && (text[length] & 0xc0) == 0x80)
    length--;
  return (uint32_t)length;
}

static uint64_t make_label(struct lane *lane, const char *text, uint32_t length) {
  if (!coinstr_refill(&lane->free_labels, COINSTR_POOL_LABELS)) {
    coinstr_count_loss(COINSTR_LOST_LABELS, 1);
    return 0;
  }
  struct coinstr_label_record *label = coinstr_pop_free(&lane->free_labels);
  coinstr_copy(label->text, text, length);
  label->text[length] = '\0';
  PUBLISH(label->users, 1);
  return (uint64_t)label;
}

static void relabel(struct lane *lane, coroutine_record *coroutine, const char *text) {
  uint32_t length = kept_length(text);
  uint64_t old_label = coroutine->label_address;
  uint64_t new_label = length ? make_label(lane, text, length) : 0;
  uint32_t version = coinstr_begin_change(coroutine);
  coroutine->label_address = new_label;
  coinstr_end_change(coroutine, version);
  coinstr_drop_label(lane, old_label);
  coinstr_trim(&lane->free_labels, COINSTR_POOL_LABELS);
  coinstr_write_label(lane);
}

COINSTR_EXPORT void coinstr_set_label(const char *label) {
  if (!coinstr_own_lane)
    coinstr_recover_lane();
  struct lane *lane = coinstr_enter();
  if (!lane) {
    if (coinstr_own_lane)
      coinstr_count_loss(COINSTR_LOST_LABELS, 1);
    return;
  }
  int saved_errno = errno;
  if (coinstr_current(lane))
    relabel(lane, coinstr_current(lane), label ? label : "");
  errno = saved_errno;
  coinstr_leave(lane);
}
