// Counts pairs of guard and coroutine function, in hash tables that are one thread's alone.
//
// A signal handler may count between any two instructions here. So a slot never moves, a table is
// never freed, and a full table is followed by a larger, empty one: the reader adds them up.
#ifndef COINSTR_GUARD_HITS_H
#define COINSTR_GUARD_HITS_H

#include "core/thread_state.h"

union hit_slot {
  struct coinstr_hit_record record;
  uint64_t key; // The guard and the entry.
};

// The newest of a thread's tables.
struct hit_table {
  union hit_slot *slots;
  uint32_t mask;
  uint32_t used;
  bool is_last; // There was no room for another.
};

HOT struct hit_table *coinstr_hits_of(struct thread_state *thread) {
  return STATE_IN(thread->features.guards, struct hit_table);
}

HOT uint64_t coinstr_hit_key(uint32_t guard, uint32_t entry) {
  return guard | (uint64_t)entry << 32;
}

HOT uint32_t coinstr_hit_hash(uint64_t key) {
  return (uint32_t)(key * 0x9e3779b97f4a7c15 >> 32);
}

// One instruction, which a signal cannot split. No other thread writes here, so it needs no lock.
HOT void coinstr_add_hit(union hit_slot *slot) {
#ifdef __x86_64__
  __asm__("incq %0" : "+m"(slot->record.hits));
#else
  ADD(slot->record.hits, 1);
#endif
}

// Counts a pair that the table has. The guard must not be 0.
HOT bool coinstr_count_known_hit(const struct hit_table *table, uint64_t key) {
  // The mask is read first and written last, so it never exceeds the table.
  uint32_t mask = ACQUIRE(table->mask);
  union hit_slot *slots = PEEK(table->slots);
  if (UNLIKELY(!mask))
    return false;
  for (uint32_t at = coinstr_hit_hash(key);; at++) {
    union hit_slot *slot = &slots[at & mask];
    uint64_t found = PEEK(slot->key);
    if (LIKELY(found == key)) {
      coinstr_add_hit(slot);
      return true;
    }
    if (!found)
      return false;
  }
}

// Whether the thread should have a larger table before it counts another pair.
static inline bool coinstr_hits_are_crowded(const struct hit_table *table) {
  return table->used >= table->mask / 2 && !table->is_last;
}

// For a thread state that the caller has entered. Takes the lock.
void coinstr_grow_hits(struct hit_table *table);

// Counts any pair, or gives false if there is no room for it. Takes no lock.
bool coinstr_count_hit(struct hit_table *table, uint64_t key);

#endif
