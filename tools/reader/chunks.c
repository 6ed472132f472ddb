// Walks and checks the list of chunks, and finds records in them.
#include "reader/event_bytes.h"
#include "reader/format_1.h"

#include <string.h>
#include <sys/stat.h>

// The limits lie above all that the runtime writes, and bound the work that a sparse file causes.
static const struct {
  size_t record_size;
  uint32_t max_count;
} layouts[COINSTR_POOL_COUNT] = {
    [COINSTR_POOL_STRINGS] = {1, UINT32_MAX - 1},
    [COINSTR_POOL_SITES] = {sizeof(struct coinstr_site_record), COINSTR_SITE_MASK},
    [COINSTR_POOL_COROUTINES] = {sizeof(struct coinstr_coroutine_record), 1 << 26},
    [COINSTR_POOL_LABELS] = {sizeof(struct coinstr_label_record), 1 << 26},
    [COINSTR_POOL_MODULES] = {sizeof(struct coinstr_module_record), 1 << 20},
    [COINSTR_POOL_ORIGINS] = {sizeof(uint64_t), 1 << 28},
    [COINSTR_POOL_GUARDS] = {sizeof(struct coinstr_guard_record), 1 << 26},
    [COINSTR_POOL_THREAD_STATES] = {sizeof(struct coinstr_thread_state_record), 1 << 20},
    [COINSTR_POOL_THREADS] = {sizeof(struct coinstr_thread_record), 1 << 20},
    [COINSTR_POOL_TOTALS] = {sizeof(struct coinstr_totals_record), 1 << 25},
    [COINSTR_POOL_HOPS] = {sizeof(struct coinstr_hop_record), 1 << 26},
    [COINSTR_POOL_FINDINGS] = {sizeof(struct coinstr_finding_record), 1 << 22},
    [COINSTR_POOL_HITS] = {sizeof(struct coinstr_hit_record), 1 << 28},
    [COINSTR_POOL_HISTORY] = {sizeof(struct coinstr_block_record), 1 << 25},
    [COINSTR_POOL_HISTOGRAMS] = {sizeof(struct coinstr_histogram_record), 1 << 22},
    [COINSTR_POOL_ENDINGS] = {sizeof(struct coinstr_ending_record), 1 << 27},
};

size_t pool_record_size(enum coinstr_pool pool) {
  return layouts[pool].record_size;
}

// 0 for a pool that this trace's format does not have: a later release may add some.
static size_t stored_record_size(const struct trace *trace, uint32_t pool) {
  if (pool >= COINSTR_POOL_COUNT)
    return 0;
  return trace->header.version == 1 ? format_1_record_size(pool) : pool_record_size(pool);
}

static bool is_valid_chunk(const struct trace *trace, const struct coinstr_chunk_header *header) {
  size_t least = stored_record_size(trace, header->pool);
  if (least == 1 ? header->record_size != 1
                 : header->record_size < least || header->record_size % 8 != 0)
    return false;
  if (header->count > (header->size - sizeof *header) / header->record_size ||
      (uint64_t)header->first_index + header->count - 1 > layouts[header->pool].max_count)
    return false;
  const GArray *chunks = trace->pools[header->pool].chunks;
  if (chunks->len == 0)
    return header->first_index == 1;
  const struct chunk *last = &g_array_index(chunks, struct chunk, chunks->len - 1);
  return header->record_size == last->record_size &&
         header->first_index >= last->first_index + last->count &&
         header->first_index <= last->end_index;
}

static struct chunk describe_chunk(const struct coinstr_chunk_header *header) {
  uint64_t capacity = (header->size - sizeof *header) / header->record_size;
  capacity = MIN(capacity, (uint64_t)layouts[header->pool].max_count + 1 - header->first_index);
  return (struct chunk){.address = header->address + sizeof *header,
                        .end_index = header->first_index + capacity,
                        .first_index = header->first_index,
                        .record_size = header->record_size,
                        .count = header->count,
                        .readable = (uint32_t)capacity};
}

static void add_chunk(struct pool *pool, const struct chunk *chunk) {
  g_array_append_val(pool->chunks, *chunk);
  if (chunk->count)
    pool->count = chunk->first_index + chunk->count - 1;
}

static bool read_file_chunk_header(const struct trace *trace, uint64_t offset, uint64_t address,
                                   struct coinstr_chunk_header *header) {
  if (offset % 8 != 0 || offset > trace->mapping.size ||
      trace->mapping.size - offset < sizeof *header)
    return false;
  const struct coinstr_chunk_header *shared = (const void *)(trace->mapping.start + offset);
  uint64_t next = ACQUIRE(shared->next);
  *header = *shared;
  header->next = next;
  return header->address == address;
}

// These give whether the chunk was whole.
static bool add_file_chunk(struct trace *trace, uint64_t offset,
                           const struct coinstr_chunk_header *header) {
  struct chunk chunk = describe_chunk(header);
  offset += sizeof *header;
  chunk.records = trace->mapping.start + offset;
  chunk.readable = MIN(chunk.readable, (trace->mapping.size - offset) / chunk.record_size);
  chunk.count = MIN(chunk.count, chunk.readable);
  if (trace->status != TRACE_RUNNING)
    chunk.readable = chunk.count;
  add_chunk(&trace->pools[header->pool], &chunk);
  return chunk.count == header->count;
}

static bool add_memory_chunk(struct trace *trace, const struct coinstr_chunk_header *header) {
  struct chunk chunk = describe_chunk(header);
  chunk.readable = chunk.count;
  chunk.is_copy = true;
  if (chunk.count && !(chunk.records = process_copy_records(trace->pid, header->pool, &chunk)))
    return false;
  add_chunk(&trace->pools[header->pool], &chunk);
  return true;
}

static bool has_spilled(const struct trace *trace) {
  return !trace->mapping.start || trace->header.flags & COINSTR_TRACE_SPILLED;
}

static bool walk_chunks(struct trace *trace) {
  uint64_t least_offset = sizeof trace->header;
  uint64_t address = trace->header.first_chunk_address;
  for (uint64_t offset = trace->header.first_chunk; offset;) {
    struct coinstr_chunk_header header;
    bool in_file = read_file_chunk_header(trace, offset, address, &header);
    if (!in_file && !(trace->pid && has_spilled(trace) &&
                      process_read(trace->pid, address, &header, sizeof header)))
      return false;
    if (offset < least_offset || header.size < sizeof header ||
        !g_uint64_checked_add(&least_offset, offset, header.size))
      return false;
    if (stored_record_size(trace, header.pool)) {
      if (!is_valid_chunk(trace, &header))
        trace->cache->damaged = true;
      else if (!(in_file ? add_file_chunk(trace, offset, &header)
                         : add_memory_chunk(trace, &header)))
        return false;
    }
    offset = header.next;
    address = header.next_address;
  }
  return true;
}

static bool file_has_grown(const struct trace *trace) {
  struct stat status;
  return trace->fd >= 0 && fstat(trace->fd, &status) == 0 &&
         (size_t)status.st_size > trace->mapping.size;
}

static int compare_addresses(const void *left, const void *right) {
  const struct chunk *a = left, *b = right;
  return (a->address > b->address) - (a->address < b->address);
}

void chunks_load(struct trace *trace) {
  chunks_clear(trace);
  for (int i = 0; i < COINSTR_POOL_COUNT; i++)
    trace->pools[i].chunks = g_array_new(false, false, sizeof(struct chunk));
  bool is_partial = !walk_chunks(trace) && !file_has_grown(trace);
  trace->out_of_reach = is_partial && has_spilled(trace);
  trace->cache->damaged |= is_partial && !has_spilled(trace);
  for (int i = 0; i < COINSTR_POOL_COUNT; i++) {
    trace->pools[i].by_address = g_array_copy(trace->pools[i].chunks);
    g_array_sort(trace->pools[i].by_address, compare_addresses);
  }
  const struct chunk *blocks = chunk_of(trace, COINSTR_POOL_HISTORY, 1);
  trace->block_bytes = blocks ? MIN(blocks->record_size, MAX_BLOCK_BYTES) : COINSTR_BLOCK_BYTES;
  if (trace->header.version == 1)
    trace->format_1 = format_1_new(trace);
}

void chunks_clear(struct trace *trace) {
  g_clear_pointer(&trace->format_1, format_1_free);
  for (int i = 0; i < COINSTR_POOL_COUNT && trace->pools[i].chunks; i++) {
    struct pool *pool = &trace->pools[i];
    for (unsigned j = 0; j < pool->chunks->len; j++) {
      const struct chunk *chunk = &g_array_index(pool->chunks, struct chunk, j);
      if (chunk->is_copy)
        g_free((void *)chunk->records);
    }
    g_array_unref(pool->chunks);
    g_array_unref(pool->by_address);
    *pool = (struct pool){0};
  }
}

// The last chunk that starts at or before `key`, if any does, and else the first.
static inline const struct chunk *search(const GArray *chunks, uint64_t key, bool by_address) {
  const struct chunk *first = (const void *)chunks->data;
  for (unsigned count = chunks->len; count > 1; count -= count / 2) {
    const struct chunk *middle = first + count / 2;
    if ((by_address ? middle->address : middle->first_index) <= key)
      first = middle;
  }
  return chunks->len ? first : NULL;
}

const struct chunk *chunk_of(const struct trace *trace, enum coinstr_pool pool, uint32_t index) {
  const struct chunk *chunk = search(trace->pools[pool].chunks, index, false);
  return chunk && index - chunk->first_index < chunk->readable ? chunk : NULL;
}

uint32_t trace_count(const struct trace *trace, enum coinstr_pool pool) {
  return trace->pools[pool].count;
}

const void *stored_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index) {
  const struct chunk *chunk =
      index <= trace->pools[pool].count ? chunk_of(trace, pool, index) : NULL;
  return chunk ? chunk->records + (size_t)(index - chunk->first_index) * chunk->record_size : NULL;
}

const void *trace_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index) {
  return G_UNLIKELY(trace->format_1) ? format_1_record(trace, pool, index)
                                     : stored_record(trace, pool, index);
}

uint64_t address_of_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index) {
  const struct chunk *chunk = chunk_of(trace, pool, index);
  return chunk->address + (uint64_t)(index - chunk->first_index) * chunk->record_size;
}

uint32_t trace_index_at(const struct trace *trace, enum coinstr_pool pool, uint64_t address) {
  const struct chunk *chunk = search(trace->pools[pool].by_address, address, true);
  if (!chunk || !address)
    return 0;
  uint64_t offset = address - chunk->address;
  if (offset % chunk->record_size != 0 || offset / chunk->record_size >= chunk->count)
    return 0;
  return chunk->first_index + (uint32_t)(offset / chunk->record_size);
}

bool trace_copy(const struct trace *trace, enum coinstr_pool pool, uint32_t index, void *copy) {
  const uint32_t *record = trace_record(trace, pool, index);
  uint32_t first = record ? ACQUIRE(*record) : 0;
  if (!first)
    return false;
  memcpy(copy, record, layouts[pool].record_size);
  memcpy(copy, &first, sizeof first);
  return true;
}
