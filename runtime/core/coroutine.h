// Reads and changes a coroutine's record. Only the thread that has the coroutine changes it.
#ifndef COINSTR_COROUTINE_H
#define COINSTR_COROUTINE_H

#include "abi/trace_format.h"
#include "base/compiler.h"

typedef struct coinstr_coroutine_record coroutine_record;

enum { PROMISE_OFFSET = 16, INITIAL_ORDINAL = 1 };

HOT enum coinstr_state coinstr_state_of(const coroutine_record *coroutine) {
  return (enum coinstr_state)(coroutine->status & COINSTR_STATE_MASK);
}

HOT uint32_t coinstr_position_of(const coroutine_record *coroutine) {
  return (uint32_t)coinstr_state_of(coroutine) << COINSTR_POSITION_STATE_SHIFT | coroutine->site;
}

HOT bool coinstr_is_unstarted(const coroutine_record *coroutine) {
  return coroutine->site == coroutine->entry + INITIAL_ORDINAL;
}

// Whether the pointer is to its frame or its promise.
HOT bool coinstr_points_at(uint64_t pointer, const coroutine_record *coroutine) {
  return ((pointer - coroutine->frame_address) & ~(uint64_t)PROMISE_OFFSET) == 0;
}

// For a running coroutine.
HOT coroutine_record *coinstr_outer_of(const coroutine_record *coroutine) {
  return (coroutine_record *)coroutine->outer_address;
}

// The writer's half of a sequence lock: the fence keeps the changes behind the odd version. Setting
// the bit, where adding would do, mends a version that a race or a lost probe has left odd.
HOT void coinstr_begin_change(coroutine_record *coroutine) {
  __atomic_store_n(&coroutine->version, PEEK(coroutine->version) | 1, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

HOT void coinstr_end_change(coroutine_record *coroutine) {
  PUBLISH(coroutine->version, PEEK(coroutine->version) + 1);
}

// For when no thread state can follow the coroutine, which would otherwise pass for a leak.
static inline void coinstr_set_state_unseen(coroutine_record *coroutine, enum coinstr_state state,
                                            uint32_t site) {
  coinstr_begin_change(coroutine);
  coroutine->status = state;
  coroutine->site = site;
  coroutine->awaited[0] = coroutine->awaited[1] = 0;
  coinstr_end_change(coroutine);
}

#endif
