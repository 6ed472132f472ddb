#include "frontends/guards/guard_hits.h"

#include "store/pools.h"

enum { FIRST_SLOTS = 512 };

void coinstr_grow_hits(struct hit_table *table) {
  uint32_t count = table->mask ? (table->mask + 1) * 2 : FIRST_SLOTS;
  union hit_slot *slots = coinstr_new_records(COINSTR_POOL_HITS, count);
  table->is_last = !slots;
  if (!slots)
    return;
  // A handler that runs between these stores sees a part of the new table, and counts in `used`.
  PUBLISH(table->slots, slots);
  PUBLISH(table->used, 0);
  PUBLISH(table->mask, count - 1);
}

bool coinstr_count_hit(struct hit_table *table, uint64_t key) {
  if (coinstr_count_known_hit(table, key))
    return true;
  uint32_t mask = ACQUIRE(table->mask);
  union hit_slot *slots = PEEK(table->slots);
  // Some slots stay empty, to end searches.
  if (PEEK(table->used) >= mask - mask / 4)
    return false;
  ADD(table->used, 1);
  for (uint32_t at = coinstr_hit_hash(key);; at++) {
    union hit_slot *slot = &slots[at & mask];
    uint64_t found = 0;
    // Atomic against signal handlers. Release publishes the record.
    if (__atomic_compare_exchange_n(&slot->key, &found, key, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED) ||
        found == key) {
      coinstr_add_hit(slot);
      return true;
    }
  }
}
