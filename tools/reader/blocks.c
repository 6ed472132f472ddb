#include "reader/blocks.h"

#include "reader/event_bytes.h"
#include "reader/history.h"
#include "reader/internal.h"

// A busy process turns the default history over in milliseconds, so that much and more is copied
// before anything is decoded.
enum { EAGER_BLOCKS = (32 << 20) / COINSTR_BLOCK_BYTES, BLOCKS_BETWEEN_RELEASES = 256 };

static const struct coinstr_block_record *touch_block(const struct trace *trace, uint32_t index) {
  if (++trace->cache->touched_blocks % BLOCKS_BETWEEN_RELEASES == 0)
    mapping_release_pages(&trace->mapping);
  return trace_record(trace, COINSTR_POOL_HISTORY, index);
}

bool blocks_read(const struct trace *trace, const struct block_entry *entry,
                 struct coinstr_block_record *block) {
  const struct coinstr_block_record *shared =
      entry->copy ? entry->copy : touch_block(trace, entry->index);
  if (!shared)
    return false;
  *block = *shared;
  block->fill = entry->fill;
  // Keeps the copy before the look at the sequence, which a writer clears before it overwrites.
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return ACQUIRE(shared->sequence) == entry->sequence;
}

static void list_block(struct trace *trace, uint32_t index, GArray *entries) {
  const struct coinstr_block_record *block = touch_block(trace, index);
  if (!block)
    return;
  struct block_entry entry = {.sequence = ACQUIRE(block->sequence), .index = index};
  entry.fill = ACQUIRE(block->fill);
  entry.lane = ACQUIRE(block->lane);
  if (!entry.sequence || !block_events(entry.fill))
    return;
  if (entry.lane && entry.lane <= trace_count(trace, COINSTR_POOL_LANES))
    g_array_append_val(entries, entry);
  else if (trace->status != TRACE_RUNNING && !trace->out_of_reach)
    trace->cache->damaged = true;
}

static int compare_newest_first(const void *left, const void *right) {
  const struct block_entry *a = left, *b = right;
  return (a->sequence < b->sequence) - (a->sequence > b->sequence);
}

static int compare_by_lane(const void *left, const void *right) {
  const struct block_entry *a = left, *b = right;
  return a->lane != b->lane ? (a->lane > b->lane) - (a->lane < b->lane)
                            : compare_newest_first(b, a);
}

static void copy_newest(const struct trace *trace, GArray *entries) {
  g_array_sort(entries, compare_newest_first);
  for (unsigned i = 0; i < MIN(entries->len, EAGER_BLOCKS); i++) {
    struct block_entry *entry = &g_array_index(entries, struct block_entry, i);
    struct coinstr_block_record *copy = g_new(struct coinstr_block_record, 1);
    if (blocks_read(trace, entry, copy))
      entry->copy = copy;
    else
      g_free(copy);
  }
}

// The fill that the block had at trace_now.
static uint64_t fill_until_now(const struct trace *trace, const struct block_entry *entry) {
  struct {
    struct coinstr_block_record block;
    uint8_t padding[EVENT_PADDING];
  } copy = {0};
  if (!blocks_read(trace, entry, &copy.block))
    return 0;
  const uint8_t *at = copy.block.events, *end = at + block_bytes(entry->fill);
  uint64_t epoch_ns = 0, events = 0;
  for (size_t size; (size = event_size(at, end)); at += size) {
    uint64_t head = load64(at);
    if (head_kind(head) == COINSTR_EVENT_EPOCH)
      epoch_ns = load64(at + COINSTR_EVENT_HEAD_BYTES);
    else if (is_counted(head_kind(head)) && epoch_ns + head_time_ns(head) > trace->now_ns)
      break;
    events += is_counted(head_kind(head));
  }
  return events << 32 | (uint64_t)(at - copy.block.events);
}

// Lanes are listed at different moments. Ending all at one time leaves no gap, and no resume
// without its suspend. The entries are newest first.
static void cut_at_now(const struct trace *trace, GArray *entries) {
  g_autofree bool *is_cut = g_new0(bool, trace_count(trace, COINSTR_POOL_LANES) + 1);
  for (unsigned i = 0; i < entries->len; i++) {
    struct block_entry *entry = &g_array_index(entries, struct block_entry, i);
    if (!is_cut[entry->lane]) {
      entry->fill = fill_until_now(trace, entry);
      is_cut[entry->lane] = block_events(entry->fill) > 0;
    }
  }
}

static void clear_entry(void *entry) {
  g_free(((struct block_entry *)entry)->copy);
}

GArray *blocks_list(struct trace *trace) {
  GArray *entries = g_array_new(false, false, sizeof(struct block_entry));
  g_array_set_clear_func(entries, clear_entry);
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_HISTORY); i++)
    list_block(trace, i, entries);
  if (trace->status == TRACE_RUNNING) {
    copy_newest(trace, entries);
    cut_at_now(trace, entries);
  }
  g_array_sort(entries, compare_by_lane);
  return entries;
}

static void count_open_block(const struct trace *trace, uint32_t lane_index,
                             struct history_counts *counts) {
  const struct coinstr_lane_record *lane = trace_record(trace, COINSTR_POOL_LANES, lane_index);
  if (!lane)
    return;
  uint32_t index = trace_index_at(trace, COINSTR_POOL_HISTORY, ACQUIRE(lane->block_address));
  const struct coinstr_block_record *block = trace_record(trace, COINSTR_POOL_HISTORY, index);
  if (block) {
    counts->events += block_events(ACQUIRE(block->fill));
  } else if (chunk_of(trace, COINSTR_POOL_LANES, lane_index)->record_size >
             COINSTR_LANE_SPARE_OFFSET) {
    const uint64_t *spare_fill = (const void *)((const char *)lane + COINSTR_LANE_SPARE_OFFSET);
    *(trace->header.history_bytes ? &counts->lost : &counts->overwritten) +=
        block_events(ACQUIRE(*spare_fill));
  }
}

struct history_counts history_count(const struct trace *trace) {
  const struct coinstr_trace_header *header = &trace->header;
  struct history_counts counts = {.events = header->sealed_events -
                                            MIN(header->overwritten_events, header->sealed_events),
                                  .overwritten = header->overwritten_events,
                                  .lost = header->lost[COINSTR_LOST_EVENTS]};
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_LANES); i++)
    count_open_block(trace, i, &counts);
  return counts;
}
