#include "store/pools.h"

#include "base/shared.h"
#include "base/table.h"
#include "base/text.h"
#include "store/totals.h"
#include "store/trace_file.h"

enum { KB = 1024, MB = 1024 * KB, MAX_STRING_BYTES = 64 * KB };

struct pool_shape {
  uint32_t record_size;
  uint32_t limit; // docs/limits.md lists these.
  // Chunks double in size between these two, so the file grows with use.
  uint32_t first_chunk_bytes;
  uint32_t max_chunk_bytes;
};

#define POOL(type, limit, first, max) {sizeof(type), limit, first, max}

static const struct pool_shape shapes[COINSTR_POOL_COUNT] = {
    [COINSTR_POOL_STRINGS] = POOL(char, 1024 * MB, 16 * KB, 256 * KB),
    [COINSTR_POOL_SITES] = POOL(struct coinstr_site_record, COINSTR_SITE_MASK, 8 * KB, 256 * KB),
    [COINSTR_POOL_COROUTINES] = POOL(struct coinstr_coroutine_record, 1 << 25, 20 * KB, MB),
    [COINSTR_POOL_LABELS] = POOL(struct coinstr_label_record, 1 << 25, 16 * KB, MB),
    [COINSTR_POOL_MODULES] = POOL(struct coinstr_module_record, 1 << 16, 4 * KB, 64 * KB),
    [COINSTR_POOL_ORIGINS] = POOL(uint64_t, 1 << 24, 4 * KB, 256 * KB),
    [COINSTR_POOL_GUARDS] = POOL(struct coinstr_guard_record, 1 << 24, 16 * KB, MB),
    [COINSTR_POOL_THREAD_STATES] = {THREAD_STATE_BYTES, 1 << 17, 16 * KB, 256 * KB},
    [COINSTR_POOL_THREADS] = POOL(struct coinstr_thread_record, 1 << 18, 16 * KB, 256 * KB),
    [COINSTR_POOL_TOTALS] = POOL(struct totals, 1 << 24, 4 * KB, 512 * KB),
    [COINSTR_POOL_HOPS] = POOL(struct coinstr_hop_record, 1 << 21, 4 * KB, 256 * KB),
    [COINSTR_POOL_FINDINGS] = POOL(struct coinstr_finding_record, 1 << 16, 4 * KB, 64 * KB),
    [COINSTR_POOL_HITS] = POOL(struct coinstr_hit_record, 1 << 26, 16 * KB, MB),
    [COINSTR_POOL_HISTORY] = POOL(struct coinstr_block_record, 1 << 24, 68 * KB, 16 * MB),
    [COINSTR_POOL_HISTOGRAMS] = POOL(struct coinstr_histogram_record, 1 << 21, 32 * KB, 512 * KB),
    [COINSTR_POOL_ENDINGS] = POOL(struct coinstr_ending_record, 1 << 24, 8 * KB, 256 * KB),
};

struct pools {
  struct pool {
    struct coinstr_chunk_header *last;
    uint32_t chunks;
  } by_kind[COINSTR_POOL_COUNT];
  struct coinstr_chunk_header *last_chunk;
};

static struct pools *all_pools(void) {
  return STATE_IN(coinstr_shared->trace.pools, struct pools);
}

static struct pool *pool_of(enum coinstr_pool kind) {
  return &all_pools()->by_kind[kind];
}

void coinstr_link_chunk(struct coinstr_chunk_header *chunk, uint64_t offset) {
  struct coinstr_chunk_header *last = all_pools()->last_chunk;
  if (last) {
    last->next_address = chunk->address;
    PUBLISH(last->next, offset);
  } else {
    coinstr_header()->first_chunk_address = chunk->address;
    PUBLISH(coinstr_header()->first_chunk, offset);
  }
  all_pools()->last_chunk = pool_of(chunk->pool)->last = chunk;
  pool_of(chunk->pool)->chunks++;
}

static uint32_t limit_of(enum coinstr_pool kind) {
  return kind == COINSTR_POOL_HISTORY
             ? (uint32_t)(coinstr_shared->options.history / COINSTR_BLOCK_BYTES)
             : shapes[kind].limit;
}

static size_t next_chunk_bytes(enum coinstr_pool kind, uint32_t count) {
  const struct pool_shape *shape = &shapes[kind];
  size_t bytes = shape->first_chunk_bytes;
  for (uint32_t i = 0; i < pool_of(kind)->chunks && bytes * 2 <= shape->max_chunk_bytes; i++)
    bytes *= 2;
  size_t header_bytes = sizeof(struct coinstr_chunk_header);
  size_t least = header_bytes + (size_t)count * shape->record_size;
  size_t most =
      header_bytes + (size_t)(limit_of(kind) - coinstr_record_count(kind)) * shape->record_size;
  return bytes < least ? least : bytes > most ? most : bytes;
}

static bool add_chunk(enum coinstr_pool kind, uint32_t count) {
  struct space space =
      coinstr_take_space(next_chunk_bytes(kind, count), kind != COINSTR_POOL_HISTORY);
  struct coinstr_chunk_header *chunk = (struct coinstr_chunk_header *)space.address;
  if (!chunk)
    return false;
  chunk->address = (uint64_t)chunk;
  chunk->size = space.bytes;
  chunk->pool = kind;
  chunk->record_size = shapes[kind].record_size;
  chunk->first_index = coinstr_record_count(kind) + 1;
  coinstr_link_chunk(chunk, space.offset);
  return true;
}

static char *record_in(const struct coinstr_chunk_header *chunk, size_t position) {
  return (char *)(chunk + 1) + position * chunk->record_size;
}

struct records coinstr_take_records(enum coinstr_pool kind, uint32_t count) {
  struct coinstr_chunk_header *chunk = pool_of(kind)->last;
  if (count > limit_of(kind) - coinstr_record_count(kind))
    return (struct records){0};
  if (!chunk || record_in(chunk, (size_t)chunk->count + count) > (char *)chunk + chunk->size) {
    if (!add_chunk(kind, count))
      return (struct records){0};
    chunk = pool_of(kind)->last;
  }
  struct records taken = {record_in(chunk, chunk->count), chunk->first_index + chunk->count};
  PUBLISH(chunk->count, chunk->count + count);
  return taken;
}

uint32_t coinstr_record_count(enum coinstr_pool kind) {
  const struct coinstr_chunk_header *last = pool_of(kind)->last;
  return last ? last->first_index - 1 + last->count : 0;
}

// In a forked child the last chunk is still the parent's, who may have linked more to it by now.
struct coinstr_chunk_header *coinstr_next_chunk(const struct coinstr_chunk_header *previous) {
  if (previous == all_pools()->last_chunk)
    return NULL;
  return (struct coinstr_chunk_header *)(previous ? previous->next_address
                                                  : coinstr_header()->first_chunk_address);
}

void *coinstr_record_at(enum coinstr_pool kind, uint32_t index) {
  const struct coinstr_chunk_header *chunk = NULL;
  while ((chunk = coinstr_next_chunk(chunk)))
    if (chunk->pool == kind && index - chunk->first_index < chunk->count)
      return record_in(chunk, index - chunk->first_index);
  return NULL;
}

void *coinstr_next_record(struct record_walk *walk) {
  while (!walk->chunk || walk->chunk->pool != walk->kind || walk->next == walk->chunk->count) {
    if (!(walk->chunk = coinstr_next_chunk(walk->chunk)))
      return NULL;
    walk->next = 0;
  }
  return record_in(walk->chunk, walk->next++);
}

uint32_t coinstr_intern(const char *string) {
  if (!string)
    return 0;
  size_t length = coinstr_length(string, MAX_STRING_BYTES - 1);
  uint64_t key = coinstr_hash_bytes(string, length);
  uint32_t index =
      (uint32_t)coinstr_table_find(STATE_IN(coinstr_shared->strings, struct table), key);
  if (index)
    return index;
  struct records copy = coinstr_take_records(COINSTR_POOL_STRINGS, (uint32_t)length + 1);
  if (copy.first) {
    coinstr_copy(copy.first, string, length);
    coinstr_table_add(STATE_IN(coinstr_shared->strings, struct table), key, copy.index);
  }
  return copy.index;
}
