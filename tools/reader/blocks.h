// The blocks of a history, as they were at one moment. A running process overwrites the oldest.
#ifndef COINSTR_READER_BLOCKS_H
#define COINSTR_READER_BLOCKS_H

#include "reader/event_bytes.h"
#include "reader/trace.h"

struct block_entry {
  uint64_t sequence;
  uint64_t fill;
  union block_copy *copy; // Taken at once, before it could be overwritten.
  uint32_t index;
  uint32_t thread_state; // At most trace_count(THREAD_STATES).
};

// Of struct block_entry, by thread state and then oldest first.
GArray *blocks_list(struct trace *trace);

// False if the block has been overwritten since it was listed.
bool blocks_read(const struct trace *trace, const struct block_entry *entry,
                 union block_copy *copy);

#endif
