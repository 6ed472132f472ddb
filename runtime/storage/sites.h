// Copies descriptors into the trace, so that it can be read without the program.
#ifndef COINSTR_SITES_H
#define COINSTR_SITES_H

#include "probe_abi.h"

// Returns the number of the descriptor's first site, or 0 if there is no room.
uint32_t coinstr_register_sites(struct coinstr_descriptor *descriptor, uint64_t frame_bytes);

// The same under the process lock, for a function that has yet to run and tell its frame's size.
uint32_t coinstr_find_sites(const struct coinstr_descriptor *descriptor);

#endif
