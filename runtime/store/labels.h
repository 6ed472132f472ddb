// Labels are counted references, so that a new one for each request costs no lasting memory.
#ifndef COINSTR_LABELS_H
#define COINSTR_LABELS_H

#include "store/free_lists.h"

// Returns the label's address, with one user; or 0 for empty text, or if there is no room.
uint64_t coinstr_make_label(struct free_list *free_labels, const char *text);

HOT void coinstr_share_label(uint64_t address) {
  if (address)
    ADD(((struct coinstr_label_record *)address)->users, 1);
}

// The last user's acquire pairs with the others' releases, before it reuses the record.
HOT void coinstr_drop_label(struct free_list *free_labels, uint64_t address) {
  struct coinstr_label_record *label = (struct coinstr_label_record *)address;
  if (label && __atomic_sub_fetch(&label->users, 1, __ATOMIC_ACQ_REL) == 0)
    coinstr_put_free(free_labels, COINSTR_POOL_LABELS, label);
}

#endif
