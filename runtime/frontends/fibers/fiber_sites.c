#include "frontends/fibers/fiber_sites.h"

#include "core/counting.h"
#include "store/modules.h"
#include "store/origins.h"
#include "store/sites.h"

static uint64_t hash_text(uint64_t hash, const char *text) {
  return coinstr_mix(hash, text ? coinstr_hash_bytes(text, coinstr_length(text, SIZE_MAX)) : 0);
}

struct coinstr_descriptor *coinstr_describe_fiber(union fiber_descriptor *room,
                                                  const char *function, const char *file,
                                                  uint32_t line) {
  static const uint32_t kinds[] = {COINSTR_SITE_ENTRY, COINSTR_SITE_INITIAL, COINSTR_SITE_FINAL};
  struct coinstr_descriptor *descriptor = &room->descriptor;
  *descriptor = (struct coinstr_descriptor){.site_count = COINSTR_FIBER_SITES,
                                            .hash = hash_text(hash_text(line + 1, function), file),
                                            .function = function};
  for (unsigned i = 0; i < COINSTR_FIBER_SITES; i++)
    descriptor->sites[i] = (struct coinstr_site_descriptor){file, NULL, kinds[i], line, 0};
  return descriptor;
}

static uint32_t recall(struct thread_state *thread, uint64_t key) {
  return (uint32_t)coinstr_table_find(coinstr_fiber_sites(thread), key);
}

static uint32_t remember(struct thread_state *thread, uint64_t key, uint32_t site) {
  if (site)
    coinstr_table_add(coinstr_fiber_sites(thread), key, site);
  return site;
}

uint32_t coinstr_entry_site(struct thread_state *thread, struct coinstr_descriptor *descriptor) {
  uint32_t entry = ACQUIRE(descriptor->first_site);
  if (entry || (entry = recall(thread, descriptor->hash)) || !coinstr_is_set_up(thread))
    return entry;
  return remember(thread, descriptor->hash, coinstr_register_sites(descriptor, 0));
}

uint32_t coinstr_entry_site_at(struct thread_state *thread, uint64_t function) {
  uint32_t entry = recall(thread, function);
  if (entry || !coinstr_is_set_up(thread))
    return entry;
  char buffer[256];
  struct text name = TEXT_IN(buffer);
  coinstr_append_location(&name, function);
  union fiber_descriptor room;
  struct coinstr_descriptor *descriptor = coinstr_describe_fiber(&room, buffer, NULL, 0);
  descriptor->origin = coinstr_intern_addresses(&function, 1, descriptor->hash);
  return remember(thread, function, coinstr_entry_site(thread, descriptor));
}

uint32_t coinstr_switch_site(struct thread_state *thread, uint32_t entry,
                             const struct coinstr_descriptor *location) {
  static const struct coinstr_site_descriptor unknown;
  uint64_t key = coinstr_switch_key(entry, location);
  uint32_t site = recall(thread, key);
  if (site || !coinstr_is_set_up(thread))
    return site;
  site = coinstr_register_switch(key, entry, location ? location->sites : &unknown);
  return site && coinstr_cover_site(thread, site) ? remember(thread, key, site) : 0;
}
