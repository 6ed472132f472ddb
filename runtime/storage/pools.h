// Hands out the trace's records. All of this needs the process lock.
#ifndef COINSTR_POOLS_H
#define COINSTR_POOLS_H

#include "trace_format.h"

#include <stddef.h>

struct records {
  void *first; // NULL at the pool's limit, or if there is no room.
  uint32_t index;
};

// Adjacent, zeroed records.
struct records coinstr_take_records(enum coinstr_pool kind, uint32_t count);

// Adds a chunk, whose own links are 0, to the end of the trace.
void coinstr_link_chunk(struct coinstr_chunk_header *chunk, uint64_t offset);

uint32_t coinstr_record_count(enum coinstr_pool kind);

// Takes time in proportion to the number of chunks.
void *coinstr_record_at(enum coinstr_pool kind, uint32_t index);

// Walks a pool's chunks, starting from NULL.
struct coinstr_chunk_header *coinstr_next_chunk(enum coinstr_pool kind,
                                                const struct coinstr_chunk_header *previous);

// Returns the string's index, or 0 for NULL or if there is no room. Equal strings are kept once.
uint32_t coinstr_intern(const char *string);

#endif
