#include "pools.h"

#include "lane.h"
#include "process.h"
#include "table.h"
#include "text.h"
#include "trace_file.h"

enum { KB = 1024, MB = 1024 * KB, MAX_STRING_BYTES = 64 * KB };

struct pool {
  uint32_t record_size;
  uint32_t limit; // docs/limits.md lists these.
  // Chunks double in size between these two, so the file grows with use.
  uint32_t chunk_bytes;
  uint32_t max_chunk_bytes;
  struct coinstr_chunk_header *last;
};

#define POOL(type, limit, first, max) {sizeof(type), limit, first, max, NULL}

static struct pool pools[COINSTR_POOL_COUNT] = {
    [COINSTR_POOL_STRINGS] = POOL(char, 1024 * MB, 16 * KB, 256 * KB),
    [COINSTR_POOL_SITES] = POOL(struct coinstr_site_record, COINSTR_SITE_MASK, 8 * KB, 256 * KB),
    [COINSTR_POOL_COROUTINES] = POOL(struct coinstr_coroutine_record, 1 << 25, 16 * KB, MB),
    [COINSTR_POOL_LABELS] = POOL(struct coinstr_label_record, 1 << 25, 16 * KB, MB),
    [COINSTR_POOL_MODULES] = POOL(struct coinstr_module_record, 1 << 16, 4 * KB, 64 * KB),
    [COINSTR_POOL_ORIGINS] = POOL(uint64_t, 1 << 24, 4 * KB, 256 * KB),
    [COINSTR_POOL_GUARDS] = POOL(struct coinstr_guard_record, 1 << 24, 16 * KB, MB),
    [COINSTR_POOL_LANES] = POOL(union lane_record, 1 << 17, 36 * KB, 256 * KB),
    [COINSTR_POOL_THREADS] = POOL(struct coinstr_thread_record, 1 << 18, 16 * KB, 256 * KB),
    [COINSTR_POOL_TOTALS] = POOL(struct coinstr_totals_record, 1 << 21, 64 * KB, 512 * KB),
    [COINSTR_POOL_HOPS] = POOL(struct coinstr_hop_record, 1 << 21, 4 * KB, 256 * KB),
    [COINSTR_POOL_FINDINGS] = POOL(struct coinstr_finding_record, 1 << 16, 4 * KB, 64 * KB),
    [COINSTR_POOL_HITS] = POOL(struct coinstr_hit_record, 1 << 26, 16 * KB, MB),
    [COINSTR_POOL_HISTORY] = POOL(struct coinstr_block_record, 1 << 24, 132 * KB, 16 * MB),
};

static struct coinstr_chunk_header *last_chunk;
static struct table strings;

static void link_chunk(struct coinstr_chunk_header *chunk, uint64_t offset) {
  struct coinstr_trace_header *header = coinstr_process.header;
  if (last_chunk) {
    last_chunk->next_address = chunk->address;
    PUBLISH(last_chunk->next, offset);
  } else {
    header->first_chunk_address = chunk->address;
    PUBLISH(header->first_chunk, offset);
  }
  last_chunk = chunk;
}

static uint32_t limit_of(enum coinstr_pool kind) {
  return kind == COINSTR_POOL_HISTORY
             ? (uint32_t)(coinstr_process.options.history / COINSTR_BLOCK_BYTES)
             : pools[kind].limit;
}

static bool add_chunk(enum coinstr_pool kind, uint32_t count) {
  struct pool *pool = &pools[kind];
  uint32_t taken = coinstr_record_count(kind);
  size_t least = sizeof *last_chunk + (size_t)count * pool->record_size;
  size_t most = sizeof *last_chunk + (size_t)(limit_of(kind) - taken) * pool->record_size;
  size_t bytes = pool->chunk_bytes < most ? pool->chunk_bytes : most;
  // History that no file will keep is not worth the program's memory.
  struct space space =
      coinstr_take_space(bytes > least ? bytes : least, kind != COINSTR_POOL_HISTORY);
  if (!space.address)
    return false;
  if (pool->chunk_bytes * 2 <= pool->max_chunk_bytes)
    pool->chunk_bytes *= 2;
  struct coinstr_chunk_header *chunk = pool->last = (struct coinstr_chunk_header *)space.address;
  chunk->address = (uint64_t)chunk;
  chunk->size = space.bytes;
  chunk->pool = kind;
  chunk->record_size = pool->record_size;
  chunk->first_index = taken + 1;
  link_chunk(chunk, space.offset);
  return true;
}

static char *record_in(const struct coinstr_chunk_header *chunk, size_t position) {
  return (char *)(chunk + 1) + position * chunk->record_size;
}

struct records coinstr_take_records(enum coinstr_pool kind, uint32_t count) {
  struct coinstr_chunk_header *chunk = pools[kind].last;
  if (count > limit_of(kind) - coinstr_record_count(kind))
    return (struct records){0};
  if (!chunk || record_in(chunk, (size_t)chunk->count + count) > (char *)chunk + chunk->size) {
    if (!add_chunk(kind, count))
      return (struct records){0};
    chunk = pools[kind].last;
  }
  struct records taken = {record_in(chunk, chunk->count), chunk->first_index + chunk->count};
  PUBLISH(chunk->count, chunk->count + count);
  return taken;
}

uint32_t coinstr_record_count(enum coinstr_pool kind) {
  const struct coinstr_chunk_header *last = pools[kind].last;
  return last ? last->first_index - 1 + last->count : 0;
}

struct coinstr_chunk_header *coinstr_next_chunk(enum coinstr_pool kind,
                                                const struct coinstr_chunk_header *previous) {
  uint64_t address =
      previous ? previous->next_address : coinstr_process.header->first_chunk_address;
  struct coinstr_chunk_header *chunk = (struct coinstr_chunk_header *)address;
  while (chunk && chunk->pool != kind)
    chunk = (struct coinstr_chunk_header *)chunk->next_address;
  return chunk;
}

void *coinstr_record_at(enum coinstr_pool kind, uint32_t index) {
  const struct coinstr_chunk_header *chunk = NULL;
  while ((chunk = coinstr_next_chunk(kind, chunk)))
    if (index - chunk->first_index < chunk->count)
      return record_in(chunk, index - chunk->first_index);
  return NULL;
}

uint32_t coinstr_intern(const char *string) {
  if (!string)
    return 0;
  size_t length = coinstr_length(string, MAX_STRING_BYTES - 1);
  uint64_t key = coinstr_hash_bytes(string, length);
  uint32_t index = (uint32_t)coinstr_table_find(&strings, key);
  if (index)
    return index;
  struct records copy = coinstr_take_records(COINSTR_POOL_STRINGS, (uint32_t)length + 1);
  if (copy.first) {
    coinstr_copy(copy.first, string, length);
    coinstr_table_add(&strings, key, copy.index);
  }
  return copy.index;
}
