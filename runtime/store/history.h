// The history is a ring of blocks. A thread fills one, and takes the oldest when it needs another.
#ifndef COINSTR_HISTORY_H
#define COINSTR_HISTORY_H

#include "abi/trace_format.h"
#include "base/compiler.h"

// An empty block with a new sequence, or NULL if none is free.
struct coinstr_block_record *coinstr_claim_block(uint32_t thread_state);

// Lets other threads have a block whose `fill` is set.
void coinstr_release_block(struct coinstr_block_record *block);

// Takes a released block back, unless it has been reused since it had that sequence.
bool coinstr_reclaim_block(struct coinstr_block_record *block, uint64_t sequence);

// For events that had no block to go to.
void coinstr_count_unkept_events(uint64_t count);

#endif
