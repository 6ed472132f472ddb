// Copies descriptors into the trace, so that it can be read without the program.
#ifndef COINSTR_SITES_H
#define COINSTR_SITES_H

#include "abi/probes.h"

// Returns the number of the descriptor's first site, or 0 if there is no room.
uint32_t coinstr_register_sites(struct coinstr_descriptor *descriptor, uint64_t frame_bytes);

// The same under the lock, for a function that has yet to run and tell its frame's size.
uint32_t coinstr_find_sites(const struct coinstr_descriptor *descriptor);

// A site at which the fibers of the function `entry` switch. `key` stands for both that and the
// location. Returns 0 if there is no room.
uint32_t coinstr_register_switch(uint64_t key, uint32_t entry,
                                 const struct coinstr_site_descriptor *location);

// How many sites the descriptor had whose first is `entry`.
uint32_t coinstr_count_sites_of(uint32_t entry);

#endif
