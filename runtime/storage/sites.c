#include "storage/sites.h"

#include "base/table.h"
#include "process/process.h"
#include "storage/pools.h"

_Static_assert((int)COINSTR_DESCRIBES_ENTRY == COINSTR_SITE_ENTRY &&
                   (int)COINSTR_DESCRIBES_CALL == COINSTR_SITE_CALL,
               "descriptors and records number their kinds alike");

static uint32_t copy_sites(const struct coinstr_descriptor *descriptor) {
  struct records taken = coinstr_take_records(COINSTR_POOL_SITES, descriptor->site_count);
  struct coinstr_site_record *sites = taken.first;
  if (!sites)
    return 0;
  sites[0].promise_offset = descriptor->promise_offset;
  uint32_t function = coinstr_intern(descriptor->function);
  for (uint32_t i = 0; i < descriptor->site_count; i++) {
    const struct coinstr_site_descriptor *site = &descriptor->sites[i];
    sites[i].entry = site->kind == COINSTR_DESCRIBES_CALL ? 0 : taken.index;
    sites[i].ordinal = i;
    sites[i].function = function;
    sites[i].file = coinstr_intern(site->file);
    sites[i].awaiter = coinstr_intern(site->awaiter);
    sites[i].line = site->line;
    sites[i].column = site->column;
    PUBLISH(sites[i].kind, site->kind);
  }
  coinstr_table_add(&coinstr_process.sites, descriptor->hash, taken.index);
  return taken.index;
}

uint32_t coinstr_find_sites(const struct coinstr_descriptor *descriptor) {
  uint32_t first = (uint32_t)coinstr_table_find(&coinstr_process.sites, descriptor->hash);
  return first ? first : copy_sites(descriptor);
}

uint32_t coinstr_register_sites(struct coinstr_descriptor *descriptor, uint64_t frame_bytes) {
  uint32_t first = ACQUIRE(descriptor->first_site);
  if (first)
    return first;
  coinstr_lock_process();
  first = coinstr_find_sites(descriptor);
  struct coinstr_site_record *entry =
      frame_bytes ? coinstr_record_at(COINSTR_POOL_SITES, first) : NULL;
  if (entry)
    entry->frame_bytes = frame_bytes < UINT32_MAX ? (uint32_t)frame_bytes : UINT32_MAX;
  coinstr_unlock_process();
  if (!first)
    coinstr_count_loss(COINSTR_LOST_SITES, 1);
  PUBLISH(descriptor->first_site, first);
  return first;
}
