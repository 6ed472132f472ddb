// Recycles the records of coroutines and labels. A thread keeps a few, and trades batches with the
// others, since one thread may create what another destroys.
#ifndef COINSTR_FREE_LISTS_H
#define COINSTR_FREE_LISTS_H

#include "abi/trace_format.h"
#include "base/compiler.h"

enum { FREE_BATCH = 128, FREE_LIMIT = 4 * FREE_BATCH };

// Laid over a free record, clear of the fields that tell a reader that it is free.
struct __attribute__((may_alias)) free_record {
  char kept[offsetof(struct coinstr_coroutine_record, awaited)];
  struct free_record *next;
  struct free_record *next_batch;
};

struct free_list {
  struct free_record *head;
  uint32_t room; // FREE_LIMIT less its length.
};

#define EMPTY_FREE_LIST ((struct free_list){NULL, FREE_LIMIT})

SLOW_PATH bool coinstr_take_batch(struct free_list *list, enum coinstr_pool pool);
SLOW_PATH void coinstr_return_batch(struct free_list *list, enum coinstr_pool pool);

// Returns whether the list has a record for coinstr_take_free.
HOT bool coinstr_stock(struct free_list *list, enum coinstr_pool pool) {
  return LIKELY(list->head) || coinstr_take_batch(list, pool);
}

HOT void *coinstr_take_free(struct free_list *list) {
  struct free_record *record = list->head;
  list->head = record->next;
  list->room++;
  return record;
}

HOT void coinstr_put_free(struct free_list *list, enum coinstr_pool pool, void *record) {
  ((struct free_record *)record)->next = list->head;
  list->head = record;
  if (UNLIKELY(--list->room == 0))
    coinstr_return_batch(list, pool);
}

#endif
