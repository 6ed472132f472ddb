// Records keep their indexes and addresses. The file is written in one pass, so it may be a pipe.
#include "reader/snapshot.h"

#include "reader/blocks.h"
#include "reader/history.h"
#include "reader/internal.h"
#include "reader/losses.h"

#include <string.h>

static void plan_chunk(GArray *plan, struct coinstr_chunk_header header, uint64_t capacity) {
  header.size = (sizeof header + capacity * header.record_size + 7) & ~(uint64_t)7;
  g_array_append_val(plan, header);
}

static void plan_pool(GArray *plan, const struct trace *trace, enum coinstr_pool pool) {
  const GArray *chunks = trace->pools[pool].chunks;
  for (unsigned i = 0; i < chunks->len; i++) {
    const struct chunk *chunk = &g_array_index(chunks, struct chunk, i);
    struct coinstr_chunk_header header = {.address = chunk->address - sizeof header,
                                          .pool = pool,
                                          .record_size = chunk->record_size,
                                          .first_index = chunk->first_index,
                                          .count = chunk->count};
    plan_chunk(plan, header,
               i + 1 < chunks->len ? chunk[1].first_index - chunk->first_index : chunk->count);
  }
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

// Copies the part of a record that the format defines. The rest is private to the writer.
static void copy_record(struct trace *trace, enum coinstr_pool pool, uint32_t index, void *copy) {
  if (pool == COINSTR_POOL_COROUTINES) {
    if (!trace_coroutine(trace, index, copy))
      memset(copy, 0, pool_record_size(pool));
  } else if (pool == COINSTR_POOL_LANES) {
    trace_lane(trace, index, copy);
    ((struct coinstr_lane_record *)copy)->block_address = 0;
    struct coinstr_ended_note notes[COINSTR_ENDED_NOTES];
    unsigned count = trace_lane_notes(trace, index, notes);
    if (count)
      memcpy((char *)copy + COINSTR_LANE_NOTES_OFFSET, notes, count * sizeof *notes);
  } else if (pool == COINSTR_POOL_THREADS) {
    struct coinstr_thread_record *thread = copy;
    if (trace_copy(trace, pool, index, thread) && trace->pid)
      strncpy(thread->name, trace_thread_name(trace, thread->tid), sizeof thread->name - 1);
  } else if (pool == COINSTR_POOL_SITES || pool == COINSTR_POOL_FINDINGS) {
    trace_copy(trace, pool, index, copy);
  } else {
    memcpy(copy, trace_record(trace, pool, index), pool_record_size(pool));
  }
}

static void write_records(struct trace *trace, const struct coinstr_chunk_header *header,
                          FILE *out) {
  size_t size =
      header->pool == COINSTR_POOL_LANES
          ? COINSTR_LANE_NOTES_OFFSET + COINSTR_ENDED_NOTES * sizeof(struct coinstr_ended_note)
          : pool_record_size(header->pool);
  size = MIN(size, header->record_size);
  g_autofree void *record = g_malloc(size);
  for (uint32_t i = 0; i < header->count && !ferror(out); i++) {
    memset(record, 0, size);
    copy_record(trace, header->pool, header->first_index + i, record);
    fwrite_unlocked(record, 1, size, out);
    write_zeros(out, header->record_size - size);
  }
}

// Gives the number of events that were overwritten before their turn.
static uint64_t write_blocks(const struct trace *trace, const GArray *blocks, FILE *out) {
  uint64_t missed = 0;
  for (unsigned i = 0; i < blocks->len && !ferror(out); i++) {
    const struct block_entry *entry = &g_array_index(blocks, struct block_entry, i);
    struct coinstr_block_record block;
    if (blocks_read(trace, entry, &block)) {
      uint32_t used = block_bytes(block.fill);
      memset(block.events + used, 0, sizeof block.events - used);
    } else {
      memset(&block, 0, sizeof block);
      missed += block_events(entry->fill);
    }
    fwrite(&block, sizeof block, 1, out);
  }
  return missed;
}

static struct coinstr_trace_header make_header(const struct trace *trace, const GArray *blocks) {
  struct coinstr_trace_header header = trace->header;
  if (trace->status == TRACE_RUNNING)
    header.flags = (header.flags & ~COINSTR_TRACE_EXITED) | COINSTR_TRACE_SNAPSHOT;
  header.end_ns = trace->now_ns;
  uint64_t copied = 0;
  for (unsigned i = 0; i < blocks->len; i++)
    copied += block_events(g_array_index(blocks, struct block_entry, i).fill);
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
      plan_pool(plan, trace, pool);
  plan_chunk(plan,
             (struct coinstr_chunk_header){.pool = COINSTR_POOL_HISTORY,
                                           .record_size = COINSTR_BLOCK_BYTES,
                                           .first_index = 1,
                                           .count = blocks->len},
             blocks->len);
  g_autofree char *annex = trace_annex(trace);
  struct losses losses = {0};
  losses_add(&losses, trace);
  header.annex_offset = link_chunks(plan, &header, losses.damaged_traces || losses.spilled_traces);
  header.annex_size = annex ? strlen(annex) : 0;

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
  if (annex)
    fputs(annex, out);
  header.overwritten_events += missed;
  if (missed && start >= 0 && fseek(out, start, SEEK_SET) == 0)
    fwrite(&header, sizeof header, 1, out);
}
