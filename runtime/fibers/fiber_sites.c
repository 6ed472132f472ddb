#include "fibers/fiber_sites.h"

#include "fibers/fiber_names.h"
#include "process/process.h"
#include "storage/pools.h"
#include "storage/sites.h"

static uint64_t hash_text(uint64_t hash, const char *text) {
  return coinstr_mix(hash, text ? coinstr_hash_bytes(text, coinstr_length(text, SIZE_MAX)) : 0);
}

struct coinstr_descriptor *coinstr_describe_fiber(union fiber_descriptor *room,
                                                  const char *function, const char *file,
                                                  uint32_t line) {
  static const uint32_t kinds[] = {COINSTR_DESCRIBES_ENTRY, COINSTR_DESCRIBES_INITIAL,
                                   COINSTR_DESCRIBES_FINAL};
  struct coinstr_descriptor *descriptor = &room->descriptor;
  *descriptor = (struct coinstr_descriptor){.site_count = COINSTR_FIBER_SITES,
                                            .hash = hash_text(hash_text(line + 1, function), file),
                                            .function = function};
  for (unsigned i = 0; i < COINSTR_FIBER_SITES; i++)
    descriptor->sites[i] = (struct coinstr_site_descriptor){file, NULL, kinds[i], line, 0};
  return descriptor;
}

static uint32_t remember(struct lane *lane, uint64_t key, uint32_t site) {
  if (site)
    coinstr_table_add(&lane->fiber_sites, key, site);
  return site;
}

uint32_t coinstr_entry_site(struct lane *lane, struct coinstr_descriptor *descriptor) {
  uint32_t entry = ACQUIRE(descriptor->first_site);
  if (!entry)
    entry = (uint32_t)coinstr_table_find(&lane->fiber_sites, descriptor->hash);
  return entry ? entry : remember(lane, descriptor->hash, coinstr_register_sites(descriptor, 0));
}

uint32_t coinstr_entry_site_at(struct lane *lane, void *function) {
  uint32_t entry = (uint32_t)coinstr_table_find(&lane->fiber_sites, (uint64_t)function);
  if (entry)
    return entry;
  char buffer[256];
  struct text name = TEXT_IN(buffer);
  coinstr_append_function_name(&name, function);
  union fiber_descriptor room;
  entry = coinstr_entry_site(lane, coinstr_describe_fiber(&room, buffer, NULL, 0));
  return remember(lane, (uint64_t)function, entry);
}

static uint32_t add_switch_site(uint32_t entry, const struct coinstr_descriptor *location) {
  const struct coinstr_site_record *function = coinstr_record_at(COINSTR_POOL_SITES, entry);
  struct records taken = coinstr_take_records(COINSTR_POOL_SITES, 1);
  struct coinstr_site_record *site = taken.first;
  if (!site) {
    coinstr_count_loss(COINSTR_LOST_SITES, 1);
    return 0;
  }
  site->entry = entry;
  site->function = function->function;
  if (location) {
    site->file = coinstr_intern(location->sites[0].file);
    site->awaiter = coinstr_intern(location->sites[0].awaiter);
    site->line = location->sites[0].line;
    site->column = location->sites[0].column;
  }
  PUBLISH(site->kind, COINSTR_SITE_SWITCH);
  coinstr_table_add(&coinstr_process.sites, coinstr_switch_key(entry, location), taken.index);
  return taken.index;
}

uint32_t coinstr_switch_site(struct lane *lane, uint32_t entry,
                             const struct coinstr_descriptor *location) {
  uint32_t site = coinstr_known_switch_site(lane, entry, location);
  if (site)
    return site;
  uint64_t key = coinstr_switch_key(entry, location);
  coinstr_lock_process();
  site = (uint32_t)coinstr_table_find(&coinstr_process.sites, key);
  if (!site)
    site = add_switch_site(entry, location);
  coinstr_unlock_process();
  return remember(lane, key, site);
}
