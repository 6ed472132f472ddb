// Recycles the records of coroutines and labels. A lane keeps a few, and trades batches with the
// others, since one thread may create what another destroys.
#ifndef COINSTR_FREE_LISTS_H
#define COINSTR_FREE_LISTS_H

#include "probes/lane.h"

enum { FREE_BATCH = 128, FREE_LIMIT = 4 * FREE_BATCH };

// Laid over a free record, clear of the fields that tell a reader that it is free.
struct __attribute__((may_alias)) free_record {
  char kept[offsetof(struct coinstr_coroutine_record, awaited)];
  struct free_record *next;
  struct free_record *next_batch;
};

HOT void *coinstr_pop_free(struct free_list *list) {
  struct free_record *record = list->head;
  list->head = record->next;
  list->count--;
  return record;
}

HOT void coinstr_push_free(struct free_list *list, void *record) {
  ((struct free_record *)record)->next = list->head;
  list->head = record;
  list->count++;
}

// Returns whether the list now has a record.
bool coinstr_refill(struct free_list *list, enum coinstr_pool pool);

// Brings the list below FREE_LIMIT.
void coinstr_trim(struct free_list *list, enum coinstr_pool pool);

#endif
