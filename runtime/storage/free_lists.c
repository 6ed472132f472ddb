#include "storage/free_lists.h"

#include "process/process.h"
#include "storage/pools.h"

static size_t record_size(enum coinstr_pool pool) {
  return pool == COINSTR_POOL_LABELS ? sizeof(struct coinstr_label_record)
                                     : sizeof(struct coinstr_coroutine_record);
}

bool coinstr_refill(struct free_list *list, enum coinstr_pool pool) {
  if (list->head)
    return true;
  char *fresh = NULL;
  struct free_record **batches = &coinstr_process.trace.pools[pool].free_batches;
  coinstr_lock_process();
  if (*batches) {
    *list = (struct free_list){*batches, FREE_BATCH};
    *batches = (*batches)->next_batch;
  } else {
    fresh = coinstr_take_records(pool, FREE_BATCH).first;
  }
  coinstr_unlock_process();
  for (size_t i = FREE_BATCH; fresh && i-- > 0;)
    coinstr_push_free(list, fresh + i * record_size(pool));
  return list->head;
}

void coinstr_trim(struct free_list *list, enum coinstr_pool pool) {
  struct free_record **batches = &coinstr_process.trace.pools[pool].free_batches;
  while (list->count >= FREE_LIMIT) {
    struct free_list batch = {0};
    while (batch.count < FREE_BATCH)
      coinstr_push_free(&batch, coinstr_pop_free(list));
    coinstr_lock_process();
    ((struct free_record *)batch.head)->next_batch = *batches;
    *batches = batch.head;
    coinstr_unlock_process();
  }
}
