// A hash table from 64-bit keys to nonzero values, in private memory. All zeros is an empty one.
// Content is keyed by a 64-bit hash of it, whose collisions are too rare to matter.
#ifndef COINSTR_TABLE_H
#define COINSTR_TABLE_H

#include "base/system.h"

struct table_slot {
  uint64_t key;
  uint64_t value;
};

struct table {
  struct table_slot *slots;
  uint32_t mask;
  uint32_t count;
};

static inline uint64_t coinstr_mix(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

uint64_t coinstr_hash_bytes(const void *bytes, size_t length);

HOT struct table_slot *coinstr_table_slot(const struct table *table, uint64_t key) {
  uint32_t at = (uint32_t)(key * 0x9e3779b97f4a7c15 >> 32) & table->mask;
  while (UNLIKELY(table->slots[at].key != key) && table->slots[at].value)
    at = (at + 1) & table->mask;
  return &table->slots[at];
}

// Returns 0 for a missing key.
HOT uint64_t coinstr_table_find(const struct table *table, uint64_t key) {
  return LIKELY(table->slots) ? coinstr_table_slot(table, key)->value : 0;
}

// Adds or replaces. Returns false if there is no memory.
bool coinstr_table_add(struct table *table, uint64_t key, uint64_t value);

void coinstr_table_clear(struct table *table);

#endif
