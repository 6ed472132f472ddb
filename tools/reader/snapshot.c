// Each pool becomes one chunk, in the present format, and records keep their indexes. The file is
// written in one pass, so it may be a pipe.
#include "reader/snapshot.h"

#include "reader/blocks.h"
#include "reader/history.h"
#include "reader/internal.h"
#include "reader/losses.h"

#include <string.h>

enum { POOL_ADDRESS_SHIFT = 40 };

// Made up: it only has to differ from the other pools'.
static uint64_t chunk_address(enum coinstr_pool pool) {
  return (uint64_t)(pool + 1) << POOL_ADDRESS_SHIFT;
}

static uint64_t new_address(const struct trace *trace, enum coinstr_pool pool, uint64_t address) {
  uint32_t index = trace_index_at(trace, pool, address);
  return index ? chunk_address(pool) + sizeof(struct coinstr_chunk_header) +
                     (index - 1) * pool_record_size(pool)
               : 0;
}

static void plan_chunk(GArray *plan, enum coinstr_pool pool, size_t record_size, uint32_t count) {
  struct coinstr_chunk_header header = {.address = chunk_address(pool),
                                        .size = (sizeof header + count * record_size + 7) & ~7ULL,
                                        .pool = pool,
                                        .record_size = (uint32_t)record_size,
                                        .first_index = 1,
                                        .count = count};
  g_array_append_val(plan, header);
}

// Gives the offset at which the chunks end.
static uint64_t link_chunks(GArray *plan, struct coinstr_trace_header *header, bool is_partial) {
  uint64_t offset = sizeof *header;
  uint64_t *link = &header->first_chunk, *address_link = &header->first_chunk_address;
  for (unsigned i = 0; i < plan->len; i++) {
    struct coinstr_chunk_header *chunk = &g_array_index(plan, struct coinstr_chunk_header, i);
    *link = offset;
    *address_link = chunk->address;
    link = &chunk->next;
    address_link = &chunk->next_address;
    offset += chunk->size;
  }
  // A link that leads nowhere keeps the copy of a partial trace partial.
  *link = is_partial ? G_MAXINT64 : 0;
  return offset;
}

static void write_zeros(FILE *out, uint64_t size) {
  static const char zeros[4096];
  for (; size > 0 && !ferror(out); size -= MIN(size, sizeof zeros))
    fwrite(zeros, 1, MIN(size, sizeof zeros), out);
}

static bool copy_coroutine(const struct trace *trace, uint32_t index,
                           struct coinstr_coroutine_record *copy) {
  if (!trace_coroutine(trace, index, copy))
    return false;
  if (coroutine_state(copy) == COINSTR_STATE_RUNNING)
    copy->outer_address = new_address(trace, COINSTR_POOL_COROUTINES, copy->outer_address);
  copy->creator_address = new_address(trace, COINSTR_POOL_COROUTINES, copy->creator_address);
  copy->starter_address = new_address(trace, COINSTR_POOL_COROUTINES, copy->starter_address);
  copy->label_address = new_address(trace, COINSTR_POOL_LABELS, copy->label_address);
  return true;
}

static bool copy_thread_state(const struct trace *trace, uint32_t index,
                              struct coinstr_thread_state_record *copy) {
  if (!trace_thread_state(trace, index, copy))
    return false;
  copy->current_address = new_address(trace, COINSTR_POOL_COROUTINES, copy->current_address);
  copy->block_sequence = copy->block_end_address = copy->block_events = 0;
  return true;
}

static bool copy_thread(struct trace *trace, uint32_t index, struct coinstr_thread_record *copy) {
  if (!trace_copy(trace, COINSTR_POOL_THREADS, index, copy))
    return false;
  if (trace->pid)
    strncpy(copy->name, trace_thread_name(trace, copy->tid), sizeof copy->name - 1);
  return true;
}

// Copies the part of a record that the format defines. The rest is private to the writer.
static bool copy_record(struct trace *trace, enum coinstr_pool pool, uint32_t index, void *copy) {
  switch (pool) {
  case COINSTR_POOL_COROUTINES:
    return copy_coroutine(trace, index, copy);
  case COINSTR_POOL_THREAD_STATES:
    return copy_thread_state(trace, index, copy);
  case COINSTR_POOL_THREADS:
    return copy_thread(trace, index, copy);
  case COINSTR_POOL_ENDINGS:
    return trace_ending(trace, index, copy);
  case COINSTR_POOL_SITES:
  case COINSTR_POOL_TOTALS:
  case COINSTR_POOL_FINDINGS:
    return trace_copy(trace, pool, index, copy);
  default: {
    const void *record = trace_record(trace, pool, index);
    return record && memcpy(copy, record, pool_record_size(pool));
  }
  }
}

static void write_records(struct trace *trace, const struct coinstr_chunk_header *header,
                          FILE *out) {
  g_autofree void *record = g_malloc(header->record_size);
  for (uint32_t i = 1; i <= header->count && !ferror_unlocked(out); i++) {
    if (!copy_record(trace, header->pool, i, record))
      memset(record, 0, header->record_size);
    fwrite_unlocked(record, 1, header->record_size, out);
  }
}

// Gives the number of events that were overwritten before their turn.
static uint64_t write_blocks(const struct trace *trace, const GArray *blocks, FILE *out) {
  uint64_t missed = 0;
  for (unsigned i = 0; i < blocks->len && !ferror(out); i++) {
    const struct block_entry *entry = &g_array_index(blocks, struct block_entry, i);
    union block_copy block = {.bytes = {0}};
    if (!blocks_read(trace, entry, &block)) {
      memset(&block, 0, sizeof block);
      missed += coinstr_fill_events(entry->fill);
    }
    fwrite(&block, trace->block_bytes, 1, out);
  }
  return missed;
}

static struct coinstr_trace_header make_header(const struct trace *trace, const GArray *blocks) {
  struct coinstr_trace_header header = trace->header;
  if (trace->status == TRACE_RUNNING)
    header.flags = (header.flags & ~COINSTR_TRACE_EXITED) | COINSTR_TRACE_SNAPSHOT;
  header.version = COINSTR_TRACE_VERSION;
  header.end_ns = trace->now_ns;
  uint64_t copied = 0;
  for (unsigned i = 0; i < blocks->len; i++)
    copied += coinstr_fill_events(g_array_index(blocks, struct block_entry, i).fill);
  struct history_counts counts = history_count(trace);
  header.sealed_events = MAX(counts.overwritten + counts.events, counts.overwritten + copied);
  header.lost[COINSTR_LOST_EVENTS] = counts.lost;
  header.overwritten_events = header.sealed_events - copied;
  return header;
}

void snapshot_write(struct trace *trace, FILE *out) {
  g_autoptr(GArray) blocks = blocks_list(trace);
  struct coinstr_trace_header header = make_header(trace, blocks);
  g_autoptr(GArray) plan = g_array_new(false, false, sizeof(struct coinstr_chunk_header));
  for (int pool = 0; pool < COINSTR_POOL_COUNT; pool++)
    if (pool != COINSTR_POOL_HISTORY)
      plan_chunk(plan, pool, pool_record_size(pool), trace_count(trace, pool));
  plan_chunk(plan, COINSTR_POOL_HISTORY, trace->block_bytes, blocks->len);
  g_autofree char *watcher_data = trace_watcher_data(trace);
  struct losses losses = {0};
  losses_add(&losses, trace);
  header.watcher_data_offset =
      link_chunks(plan, &header, losses.damaged_traces || losses.spilled_traces);
  header.watcher_data_size = watcher_data ? strlen(watcher_data) : 0;

  long start = ftell(out);
  fwrite(&header, sizeof header, 1, out);
  uint64_t missed = 0;
  for (unsigned i = 0; i < plan->len; i++) {
    const struct coinstr_chunk_header *chunk = &g_array_index(plan, struct coinstr_chunk_header, i);
    fwrite(chunk, sizeof *chunk, 1, out);
    if (chunk->pool != COINSTR_POOL_HISTORY)
      write_records(trace, chunk, out);
    else
      missed = write_blocks(trace, blocks, out);
    write_zeros(out, chunk->size - sizeof *chunk - (uint64_t)chunk->count * chunk->record_size);
  }
  if (watcher_data)
    fputs(watcher_data, out);
  header.overwritten_events += missed;
  if (missed && start >= 0 && fseek(out, start, SEEK_SET) == 0)
    fwrite(&header, sizeof header, 1, out);
}
