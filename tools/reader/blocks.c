#include "reader/blocks.h"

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
                 union block_copy *copy) {
  const struct coinstr_block_record *shared =
      entry->copy ? &entry->copy->record : touch_block(trace, entry->index);
  if (!shared)
    return false;
  memcpy(copy, shared, BLOCK_HEAD_BYTES + coinstr_fill_bytes(entry->fill));
  copy->record.fill = entry->fill;
  // Keeps the copy before the look at the sequence, which a writer clears before it overwrites.
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return ACQUIRE(shared->sequence) == entry->sequence;
}

// The fill of a block that is being written, or 0 if its thread has moved on.
static uint64_t open_fill(const struct trace *trace, const struct block_entry *entry) {
  const struct coinstr_thread_state_record *state =
      trace_record(trace, COINSTR_POOL_THREAD_STATES, entry->thread_state);
  if (!state || ACQUIRE(state->block_sequence) != entry->sequence)
    return 0;
  uint32_t events = ACQUIRE(state->block_events);
  uint64_t bytes = ACQUIRE(state->block_end_address) - BLOCK_HEAD_BYTES -
                   address_of_record(trace, COINSTR_POOL_HISTORY, entry->index);
  bool is_same = ACQUIRE(state->block_sequence) == entry->sequence;
  return is_same && bytes < trace->block_bytes ? coinstr_fill(events, bytes) : 0;
}

static void list_block(struct trace *trace, uint32_t index, GArray *entries) {
  const struct coinstr_block_record *block = touch_block(trace, index);
  if (!block)
    return;
  struct block_entry entry = {.sequence = ACQUIRE(block->sequence), .index = index};
  entry.thread_state = ACQUIRE(block->thread_state);
  if (!(entry.fill = ACQUIRE(block->fill)) && !(entry.fill = open_fill(trace, &entry)))
    entry.fill = ACQUIRE(block->fill);
  if (!entry.sequence || !coinstr_fill_events(entry.fill))
    return;
  entry.fill =
      coinstr_fill(coinstr_fill_events(entry.fill),
                   MIN(coinstr_fill_bytes(entry.fill), trace->block_bytes - BLOCK_HEAD_BYTES));
  if (entry.thread_state && entry.thread_state <= trace_count(trace, COINSTR_POOL_THREAD_STATES))
    g_array_append_val(entries, entry);
  else if (trace->status != TRACE_RUNNING && !trace->out_of_reach)
    trace->cache->damaged = true;
}

static int compare_newest_first(const void *left, const void *right) {
  const struct block_entry *a = left, *b = right;
  return (a->sequence < b->sequence) - (a->sequence > b->sequence);
}

static int compare_by_thread_state(const void *left, const void *right) {
  const struct block_entry *a = left, *b = right;
  return a->thread_state != b->thread_state
             ? (a->thread_state > b->thread_state) - (a->thread_state < b->thread_state)
             : compare_newest_first(b, a);
}

static void copy_newest(const struct trace *trace, GArray *entries) {
  g_array_sort(entries, compare_newest_first);
  for (unsigned i = 0; i < MIN(entries->len, EAGER_BLOCKS); i++) {
    struct block_entry *entry = &g_array_index(entries, struct block_entry, i);
    union block_copy *copy = g_new(union block_copy, 1);
    if (blocks_read(trace, entry, copy))
      entry->copy = copy;
    else
      g_free(copy);
  }
}

// The fill that the block had at trace_now.
static uint64_t fill_until_now(const struct trace *trace, const struct block_entry *entry) {
  union block_copy copy = {.bytes = {0}};
  if (!blocks_read(trace, entry, &copy))
    return 0;
  const uint8_t *at = block_copy_events(&copy), *end = at + coinstr_fill_bytes(entry->fill);
  uint64_t epoch_ns = 0;
  uint32_t events = 0;
  for (size_t size; (size = event_size(at, end)); at += size) {
    uint64_t head = load64(at);
    if (head_kind(head) == COINSTR_EVENT_EPOCH)
      epoch_ns = operand(at, 0);
    else if (is_counted(head_kind(head)) && head_time_ns(head, epoch_ns) > trace->now_ns)
      break;
    events += is_counted(head_kind(head));
  }
  return coinstr_fill(events, (uint64_t)(at - block_copy_events(&copy)));
}

// Thread states are listed at different moments. Ending all at one time leaves no gap, and no
// resume without its suspend. The entries are newest first.
static void cut_at_now(const struct trace *trace, GArray *entries) {
  g_autofree bool *is_cut = g_new0(bool, trace_count(trace, COINSTR_POOL_THREAD_STATES) + 1);
  for (unsigned i = 0; i < entries->len; i++) {
    struct block_entry *entry = &g_array_index(entries, struct block_entry, i);
    if (!is_cut[entry->thread_state]) {
      entry->fill = fill_until_now(trace, entry);
      is_cut[entry->thread_state] = coinstr_fill_events(entry->fill) > 0;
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
  g_array_sort(entries, compare_by_thread_state);
  return entries;
}

struct history_counts history_count(const struct trace *trace) {
  const struct coinstr_trace_header *header = &trace->header;
  struct history_counts counts = {.events = header->sealed_events -
                                            MIN(header->overwritten_events, header->sealed_events),
                                  .overwritten = header->overwritten_events,
                                  .lost = header->lost[COINSTR_LOST_EVENTS]};
  uint64_t *unkept = header->history_bytes ? &counts.lost : &counts.overwritten;
  struct coinstr_thread_state_record state;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREAD_STATES); i++)
    if (trace_thread_state(trace, i, &state))
      *(state.block_sequence ? &counts.events : unkept) += state.block_events;
  return counts;
}
