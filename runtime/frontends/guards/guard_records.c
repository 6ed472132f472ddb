#include "frontends/guards/guard_records.h"

#include "base/shared.h"
#include "base/table.h"
#include "store/pools.h"
#include "store/sites.h"

struct known_code {
  struct table by_hash;
  uint32_t entries_used; // Atomic.
};

static struct known_code *known_code(void) {
  return STATE_IN(coinstr_shared->guard_records, struct known_code);
}

static struct records copy_spots(const struct coinstr_code_descriptor *code) {
  struct records taken = coinstr_take_records(COINSTR_POOL_GUARDS, code->spot_count);
  struct coinstr_guard_record *records = taken.first;
  if (!records)
    return taken;
  struct coinstr_text_descriptor *texts = code->texts;
  for (uint32_t i = 0; i < code->text_count; i++)
    texts[i].index = coinstr_intern(texts[i].text);
  uint32_t owner = code->owner ? coinstr_find_sites(code->owner) : 0;
  for (uint32_t i = 0; i < code->spot_count; i++) {
    const struct coinstr_spot_descriptor *spot = &code->spots[i];
    records[i].symbol = texts[spot->symbol].index;
    records[i].file = texts[spot->file].index;
    records[i].line = spot->line;
    records[i].flags = spot->flags;
    records[i].implies = spot->implies;
    records[i].owner = owner;
    PUBLISH(records[i].function, texts[spot->function].index);
  }
  coinstr_table_add(&known_code()->by_hash, code->hash, taken.index);
  return taken;
}

void coinstr_register_code(struct coinstr_code_descriptor *code) {
  if (code->first_guard)
    return;
  struct records found = {.index =
                              (uint32_t)coinstr_table_find(&known_code()->by_hash, code->hash)};
  if (found.index)
    found.first = coinstr_record_at(COINSTR_POOL_GUARDS, found.index);
  else
    found = copy_spots(code);
  code->records = found.first;
  PUBLISH(code->first_guard, found.index);
}

void coinstr_note_use(const struct coinstr_code_descriptor *code, uint32_t spot) {
  struct coinstr_guard_record *record = &code->records[spot];
  uint32_t unused = 0;
  // Relaxed: of threads that race, either may be called the first.
  if ((record->flags & COINSTR_GUARD_ENTRY) && !PEEK(record->first_use))
    __atomic_compare_exchange_n(&record->first_use, &unused, ADD(known_code()->entries_used, 1) + 1,
                                false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
