// The sites of fibers, which are known only at run time. These return 0 if there is no room.
#ifndef COINSTR_FIBER_SITES_H
#define COINSTR_FIBER_SITES_H

#include "abi/fiber_probes.h"
#include "core/thread_state.h"

// Those that the thread has met.
HOT struct table *coinstr_fiber_sites(struct thread_state *thread) {
  return STATE_IN(thread->features.fibers, struct table);
}

// Room for a descriptor that is made at run time.
union fiber_descriptor {
  struct coinstr_descriptor descriptor;
  char bytes[sizeof(struct coinstr_descriptor) +
             COINSTR_FIBER_SITES * sizeof(struct coinstr_site_descriptor)];
};

// With no function, this describes the location of a switch.
struct coinstr_descriptor *coinstr_describe_fiber(union fiber_descriptor *room,
                                                  const char *function, const char *file,
                                                  uint32_t line);

// The ENTRY site of a descriptor, or of a function that has none and is known by its address.
uint32_t coinstr_entry_site(struct thread_state *thread, struct coinstr_descriptor *descriptor);
uint32_t coinstr_entry_site_at(struct thread_state *thread, uint64_t function);

// One location, such as that of a helper that yields, is a site of each function that gets there.
// NULL is the unknown location.
HOT uint64_t coinstr_switch_key(uint32_t entry, const struct coinstr_descriptor *location) {
  return (location ? location->hash : 0) + entry;
}

HOT uint32_t coinstr_known_switch_site(struct thread_state *thread, uint32_t entry,
                                       const struct coinstr_descriptor *location) {
  return (uint32_t)coinstr_table_find(coinstr_fiber_sites(thread),
                                      coinstr_switch_key(entry, location));
}

uint32_t coinstr_switch_site(struct thread_state *thread, uint32_t entry,
                             const struct coinstr_descriptor *location);

#endif
