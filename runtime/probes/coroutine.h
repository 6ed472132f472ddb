// Reads and changes a coroutine's record. Only the thread that has the coroutine changes it.
#ifndef COINSTR_COROUTINE_H
#define COINSTR_COROUTINE_H

#include "probes/lane.h"

typedef struct coinstr_coroutine_record coroutine_record;

enum { PROMISE_OFFSET = 16, INITIAL_ORDINAL = 1 };

HOT uint32_t coinstr_place(enum coinstr_state state, uint32_t site) {
  return (uint32_t)state << COINSTR_PLACE_STATE_SHIFT | site;
}

HOT enum coinstr_state coinstr_state_of(const coroutine_record *coroutine) {
  return (enum coinstr_state)(coroutine->place >> COINSTR_PLACE_STATE_SHIFT);
}

HOT uint32_t coinstr_site_of(const coroutine_record *coroutine) {
  return coroutine->place & COINSTR_SITE_MASK;
}

HOT bool coinstr_is_unstarted(const coroutine_record *coroutine) {
  return coinstr_site_of(coroutine) == coroutine->entry + INITIAL_ORDINAL;
}

HOT bool coinstr_points_at(uint64_t pointer, const coroutine_record *coroutine) {
  return ((pointer - coroutine->frame_address) & ~(uint64_t)PROMISE_OFFSET) == 0;
}

// False for NULL. Only then is the coroutine's outer one known.
HOT bool coinstr_runs_on(const coroutine_record *coroutine, const struct lane *lane) {
  return coroutine && coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING &&
         coroutine->tid == lane->shared.tid;
}

HOT coroutine_record *coinstr_outer_of(const coroutine_record *coroutine) {
  return (coroutine_record *)coroutine->outer_address;
}

// The run time so far of a running coroutine's slice, with the open slices nested in it.
HOT uint64_t coinstr_run_so_far(const struct lane *lane, const coroutine_record *coroutine) {
  return lane->shared.now_ns - lane->shared.run_ns - coroutine->mark_ns;
}

// The writer's half of a sequence lock: the fence keeps the changes behind the odd version.
HOT uint32_t coinstr_begin_change(coroutine_record *coroutine) {
  uint32_t version = coroutine->version | 1;
  __atomic_store_n(&coroutine->version, version, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  return version;
}

HOT void coinstr_end_change(coroutine_record *coroutine, uint32_t version) {
  PUBLISH(coroutine->version, version + 1);
}

#endif
