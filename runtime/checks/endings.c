#include "checks/endings.h"

#include "store/pools.h"

enum { ENDINGS_PER_THREAD = 128 };

struct endings {
  struct coinstr_ending_record *records;
  uint32_t written;
};

SLOW_PATH void coinstr_add_ending(struct thread_state *thread, const coroutine_record *coroutine,
                                  uint32_t call_site) {
  struct endings *endings = STATE_IN(thread->features.endings, struct endings);
  if (UNLIKELY(!endings->records))
    endings->records = coinstr_new_records(COINSTR_POOL_ENDINGS, ENDINGS_PER_THREAD);
  if (!endings->records || coroutine->frame_address == COINSTR_NO_FRAME)
    return;
  struct coinstr_ending_record *ending = &endings->records[endings->written++ % ENDINGS_PER_THREAD];
  bool has_finished = coinstr_state_of(coroutine) == COINSTR_STATE_FINISHED;
  PUBLISH(ending->frame_address, 0);
  __atomic_thread_fence(__ATOMIC_RELEASE); // As in coinstr_begin_change.
  ending->id = coroutine->id;
  ending->born_ns = coroutine->born_ns;
  ending->ended_ns = has_finished ? coroutine->since_ns : thread->record.now_ns;
  ending->position = coinstr_position_of(coroutine);
  ending->call_site = call_site;
  PUBLISH(ending->frame_address, coroutine->frame_address);
}
