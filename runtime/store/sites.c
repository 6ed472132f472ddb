#include "store/sites.h"

#include "base/shared.h"
#include "base/table.h"
#include "store/pools.h"

static struct table *sites_by_hash(void) {
  return STATE_IN(coinstr_shared->sites, struct table);
}

static void copy_location(struct coinstr_site_record *site,
                          const struct coinstr_site_descriptor *location) {
  site->file = coinstr_intern(location->file);
  site->awaiter = coinstr_intern(location->awaiter);
  site->line = location->line;
  site->column = location->column;
}

static uint32_t copy_sites(const struct coinstr_descriptor *descriptor) {
  struct records taken = coinstr_take_records(COINSTR_POOL_SITES, descriptor->site_count);
  struct coinstr_site_record *sites = taken.first;
  if (!sites)
    return 0;
  sites[0].promise_offset = descriptor->promise_offset;
  sites[0].writer_site_count = descriptor->site_count;
  uint32_t function = coinstr_intern(descriptor->function);
  for (uint32_t i = 0; i < descriptor->site_count; i++) {
    const struct coinstr_site_descriptor *site = &descriptor->sites[i];
    sites[i].entry = site->kind == COINSTR_SITE_CALL ? 0 : taken.index;
    sites[i].ordinal = i;
    sites[i].function = function;
    sites[i].origin = descriptor->origin;
    copy_location(&sites[i], site);
    PUBLISH(sites[i].kind, site->kind);
  }
  coinstr_table_add(sites_by_hash(), descriptor->hash, taken.index);
  return taken.index;
}

uint32_t coinstr_find_sites(const struct coinstr_descriptor *descriptor) {
  uint32_t first = (uint32_t)coinstr_table_find(sites_by_hash(), descriptor->hash);
  return first ? first : copy_sites(descriptor);
}

uint32_t coinstr_register_sites(struct coinstr_descriptor *descriptor, uint64_t frame_bytes) {
  uint32_t first = ACQUIRE(descriptor->first_site);
  if (first)
    return first;
  coinstr_lock();
  first = coinstr_find_sites(descriptor);
  struct coinstr_site_record *entry =
      frame_bytes ? coinstr_record_at(COINSTR_POOL_SITES, first) : NULL;
  if (entry)
    entry->frame_bytes = frame_bytes < UINT32_MAX ? (uint32_t)frame_bytes : UINT32_MAX;
  coinstr_unlock();
  if (!first)
    coinstr_count_loss(COINSTR_LOST_SITES, 1);
  PUBLISH(descriptor->first_site, first);
  return first;
}

static uint32_t add_switch_site(uint32_t entry, const struct coinstr_site_descriptor *location) {
  const struct coinstr_site_record *function = coinstr_record_at(COINSTR_POOL_SITES, entry);
  struct records taken = coinstr_take_records(COINSTR_POOL_SITES, 1);
  struct coinstr_site_record *site = taken.first;
  if (!site)
    return 0;
  site->entry = entry;
  site->function = function->function;
  site->origin = function->origin;
  copy_location(site, location);
  PUBLISH(site->kind, COINSTR_SITE_SWITCH);
  return taken.index;
}

uint32_t coinstr_register_switch(uint64_t key, uint32_t entry,
                                 const struct coinstr_site_descriptor *location) {
  coinstr_lock();
  uint32_t site = (uint32_t)coinstr_table_find(sites_by_hash(), key);
  if (!site && (site = add_switch_site(entry, location)))
    coinstr_table_add(sites_by_hash(), key, site);
  coinstr_unlock();
  if (!site)
    coinstr_count_loss(COINSTR_LOST_SITES, 1);
  return site;
}

uint32_t coinstr_count_sites_of(uint32_t entry) {
  coinstr_lock();
  const struct coinstr_site_record *site = coinstr_record_at(COINSTR_POOL_SITES, entry);
  uint32_t count = site ? site->writer_site_count : 0;
  coinstr_unlock();
  return count;
}
