#include "base/table.h"

enum { FIRST_SLOTS = 256 };

uint64_t coinstr_hash_bytes(const void *bytes, size_t length) {
  uint64_t hash = length;
  for (size_t i = 0; i < length; i++)
    hash = coinstr_mix(hash, ((const uint8_t *)bytes)[i]);
  return hash;
}

static size_t slot_count(const struct table *table) {
  return table->slots ? (size_t)table->mask + 1 : 0;
}

void coinstr_table_clear(struct table *table) {
  coinstr_unmap(table->slots, slot_count(table) * sizeof *table->slots);
  *table = (struct table){0};
}

static bool grow(struct table *table) {
  size_t slots = table->slots ? slot_count(table) * 2 : FIRST_SLOTS;
  struct table grown = {coinstr_map(slots * sizeof *grown.slots), (uint32_t)slots - 1,
                        table->count};
  if (!grown.slots)
    return false;
  for (size_t i = 0; i < slot_count(table); i++)
    if (table->slots[i].value)
      *coinstr_table_slot(&grown, table->slots[i].key) = table->slots[i];
  coinstr_table_clear(table);
  *table = grown;
  return true;
}

bool coinstr_table_add(struct table *table, uint64_t key, uint64_t value) {
  if (table->count >= slot_count(table) / 2 && !grow(table))
    return false;
  struct table_slot *slot = coinstr_table_slot(table, key);
  table->count += !slot->value;
  *slot = (struct table_slot){key, value};
  return true;
}
