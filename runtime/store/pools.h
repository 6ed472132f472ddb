// Hands out the trace's records. All but coinstr_new_records need the lock.
#ifndef COINSTR_POOLS_H
#define COINSTR_POOLS_H

#include "abi/trace_format.h"
#include "base/lock.h"

enum { THREAD_STATE_BYTES = 3072 };

struct records {
  void *first; // NULL at the pool's limit, or if there is no room.
  uint32_t index;
};

// Adjacent, zeroed records.
struct records coinstr_take_records(enum coinstr_pool kind, uint32_t count);

// The first of as many, or NULL.
static inline void *coinstr_new_records(enum coinstr_pool kind, uint32_t count) {
  coinstr_lock();
  void *first = coinstr_take_records(kind, count).first;
  coinstr_unlock();
  return first;
}

// Adds a chunk, whose own links are 0, to the end of the trace.
void coinstr_link_chunk(struct coinstr_chunk_header *chunk, uint64_t offset);

uint32_t coinstr_record_count(enum coinstr_pool kind);

// Takes time in proportion to the number of chunks.
void *coinstr_record_at(enum coinstr_pool kind, uint32_t index);

// Walks the chunks of all pools, starting from NULL.
struct coinstr_chunk_header *coinstr_next_chunk(const struct coinstr_chunk_header *previous);

// Set `kind`, and leave the rest 0.
struct record_walk {
  enum coinstr_pool kind;
  const struct coinstr_chunk_header *chunk;
  uint32_t next;
};

// NULL at the end.
void *coinstr_next_record(struct record_walk *walk);

// Returns the string's index, or 0 for NULL or if there is no room. Equal strings are kept once.
uint32_t coinstr_intern(const char *string);

#endif
