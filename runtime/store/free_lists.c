#include "store/free_lists.h"

#include "base/shared.h"
#include "store/pools.h"

struct batches {
  struct free_record *coroutines;
  struct free_record *labels;
};

_Static_assert(sizeof(struct coinstr_label_record) == sizeof(struct coinstr_coroutine_record),
               "fresh records of both pools are linked alike");

static struct free_record **batches_of(enum coinstr_pool pool) {
  struct batches *batches = STATE_IN(coinstr_shared->trace.free_lists, struct batches);
  return pool == COINSTR_POOL_LABELS ? &batches->labels : &batches->coroutines;
}

SLOW_PATH bool coinstr_take_batch(struct free_list *list, enum coinstr_pool pool) {
  struct coinstr_coroutine_record *fresh = NULL;
  coinstr_lock();
  if ((list->head = *batches_of(pool)))
    *batches_of(pool) = list->head->next_batch;
  else
    fresh = coinstr_take_records(pool, FREE_BATCH).first;
  coinstr_unlock();
  for (size_t i = FREE_BATCH; fresh && i-- > 0;) {
    ((struct free_record *)&fresh[i])->next = list->head;
    list->head = (struct free_record *)&fresh[i];
  }
  list->room = list->head ? FREE_LIMIT - FREE_BATCH : FREE_LIMIT;
  return list->head;
}

SLOW_PATH void coinstr_return_batch(struct free_list *list, enum coinstr_pool pool) {
  struct free_record *first = list->head, *last = NULL;
  for (int i = 0; i < FREE_BATCH; i++)
    last = coinstr_take_free(list);
  last->next = NULL;
  coinstr_lock();
  first->next_batch = *batches_of(pool);
  *batches_of(pool) = first;
  coinstr_unlock();
}
