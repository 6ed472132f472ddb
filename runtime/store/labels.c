#include "store/labels.h"

#include "base/shared.h"
#include "base/text.h"

// Cuts between UTF-8 characters.
static size_t kept_length(const char *text) {
  size_t room = sizeof((struct coinstr_label_record *)0)->text - 1;
  size_t length = coinstr_length(text, room);
  while (length > room - 3 && (text[length] & 0xc0) == 0x80)
    length--;
  return length;
}

uint64_t coinstr_make_label(struct free_list *free_labels, const char *text) {
  size_t length = kept_length(text);
  if (!length)
    return 0;
  if (!coinstr_stock(free_labels, COINSTR_POOL_LABELS)) {
    coinstr_count_loss(COINSTR_LOST_LABELS, 1);
    return 0;
  }
  struct coinstr_label_record *label = coinstr_take_free(free_labels);
  coinstr_copy(label->text, text, length);
  label->text[length] = '\0';
  PUBLISH(label->users, 1);
  return (uint64_t)label;
}
