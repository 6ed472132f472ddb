#include "reader/format_1.h"

#include "reader/event_bytes.h"

#include <string.h>

// The layouts that have changed. The header, the chunks and the other records are as they were.

enum { OLD_SITE_BYTES = offsetof(struct coinstr_site_record, origin) };

struct old_coroutine {
  uint32_t version;
  uint32_t position; // AWAITS_CHILD stands for awaits_child_version.
  uint32_t tid;
  uint32_t entry;
  uint64_t id;
  uint64_t since_ns;
  uint64_t awaited[2];
  uint64_t slice_base_ns;
  uint64_t last_slice_ns;
  uint64_t frame_address;
  uint64_t creator_id;
  uint64_t creator_address; // The starter's instead, if starter_version is not 0.
  uint64_t born_ns;
  uint64_t label_address;
  uint32_t origin;
  uint16_t context_kind;
  uint16_t starter_version;
};

// It held the site's histogram too.
struct old_totals {
  uint64_t site;
  uint64_t counts[3];
  struct coinstr_times times;
};

// Further on in its record are its endings, and a block's `fill` that counts its unkept events.
struct old_thread_state {
  uint64_t current_address;
  uint64_t now_ns;
  uint64_t run_ns;
  uint64_t block_address;
  uint64_t suspending_id;
  uint32_t suspending_site;
  uint32_t tid;
  uint32_t thread;
  uint32_t reserved;
  struct coinstr_thread_usage usage;
};

enum { ENDINGS_OFFSET = 2048, ENDINGS_PER_STATE = 128, UNKEPT_FILL_OFFSET = 7168 };

// An event's head had its kind in the low 5 bits, then its site, then its time since the EPOCH. An
// ID was its low 32 bits.
enum old_event_kind {
  OLD_RESUME = 2,
  OLD_RESUME_CALLED,
  OLD_EPOCH = 11,
  OLD_ID_HIGH = 13,
  OLD_CALLER = 15,
  OLD_LABEL,
};

static const struct old_event {
  uint8_t kind; // The present one, or 0 for none.
  uint8_t bytes;
  bool has_id;
} old_events[KIND_COUNT] = {
    [1] = {COINSTR_EVENT_CREATE, 10, true},
    [OLD_RESUME] = {COINSTR_EVENT_RESUME, 10, true},
    [OLD_RESUME_CALLED] = {COINSTR_EVENT_RESUME, 10, true},
    [4] = {COINSTR_EVENT_RESUME_TRANSFER, 10, true},
    [5] = {COINSTR_EVENT_SUSPEND, 6, false},
    [6] = {COINSTR_EVENT_SUSPEND_AWAITS, 6, false},
    [7] = {COINSTR_EVENT_DECLINE, 10, true},
    [8] = {COINSTR_EVENT_FINISH, 6, false},
    [9] = {COINSTR_EVENT_DESTROY, 14, true},
    [10] = {COINSTR_EVENT_ENTER, 10, false},
    [OLD_EPOCH] = {COINSTR_EVENT_EPOCH, 14, false},
    [12] = {COINSTR_EVENT_THREAD, 14, false},
    [OLD_ID_HIGH] = {0, 10, false},
    [14] = {COINSTR_EVENT_OPEN, 10, true},
    [OLD_CALLER] = {0, 6, false},
    [OLD_LABEL] = {COINSTR_EVENT_LABEL, 6, false},
};

struct format_1 {
  GHashTable *addresses_by_id; // Of coroutines. NULL until it is needed.
  // The latest converted record of each pool.
  struct coinstr_site_record site;
  struct coinstr_coroutine_record coroutine;
  struct coinstr_thread_state_record thread_state;
  struct coinstr_totals_record totals;
  struct coinstr_histogram_record histogram;
  union block_copy block;
};

size_t format_1_record_size(enum coinstr_pool pool) {
  switch (pool) {
  case COINSTR_POOL_SITES:
    return OLD_SITE_BYTES;
  case COINSTR_POOL_COROUTINES:
    return sizeof(struct old_coroutine);
  case COINSTR_POOL_THREAD_STATES:
    return sizeof(struct old_thread_state);
  case COINSTR_POOL_TOTALS:
    return sizeof(struct old_totals);
  default:
    return pool <= COINSTR_POOL_HISTORY ? pool_record_size(pool) : 0;
  }
}

struct format_1 *format_1_new(struct trace *trace) {
  trace->pools[COINSTR_POOL_HISTOGRAMS].count = trace_count(trace, COINSTR_POOL_TOTALS);
  trace->pools[COINSTR_POOL_ENDINGS].count =
      trace_count(trace, COINSTR_POOL_THREAD_STATES) * ENDINGS_PER_STATE;
  trace->block_bytes = MAX_BLOCK_BYTES; // No event doubles in size.
  return g_new0(struct format_1, 1);
}

void format_1_free(struct format_1 *converter) {
  if (converter)
    g_clear_pointer(&converter->addresses_by_id, g_hash_table_unref);
  g_free(converter);
}

static uint64_t address_of_id(const struct trace *trace, uint64_t id) {
  GHashTable **by_id = &trace->format_1->addresses_by_id;
  if (!*by_id) {
    *by_id = g_hash_table_new(NULL, NULL);
    const struct old_coroutine *old;
    for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_COROUTINES); i++)
      if ((old = stored_record(trace, COINSTR_POOL_COROUTINES, i)) && old->id)
        g_hash_table_insert(*by_id, GSIZE_TO_POINTER(old->id),
                            GSIZE_TO_POINTER(address_of_record(trace, COINSTR_POOL_COROUTINES, i)));
  }
  return GPOINTER_TO_SIZE(g_hash_table_lookup(*by_id, GSIZE_TO_POINTER(id)));
}

static const void *convert_coroutine(const struct trace *trace,
                                     const struct old_coroutine *shared) {
  uint32_t version = ACQUIRE(shared->version);
  struct old_coroutine old = *shared;
  __atomic_thread_fence(__ATOMIC_ACQUIRE); // As in trace_coroutine.
  version |= ACQUIRE(shared->version) != version;
  struct coinstr_coroutine_record *new = &trace->format_1->coroutine;
  *new = (struct coinstr_coroutine_record){
      .version = version,
      .status = position_state(old.position),
      .site = position_site(old.position),
      .entry = old.entry,
      .id = old.id,
      .since_ns = old.since_ns,
      .awaited = {old.awaited[0], old.awaited[1]},
      .slice_base_ns = old.slice_base_ns,
      .frame_address = old.frame_address,
      .creator_id = old.creator_id,
      .creator_address = old.creator_address,
      .born_ns = old.born_ns,
      .label_address = old.label_address,
      .origin = old.origin,
      .context_kind = old.context_kind,
      .starter_version = old.starter_version,
      .tid = old.tid,
      .awaits_child_version = old.position & COINSTR_POSITION_AWAITS_CHILD ? version | 1 : 0};
  if (old.starter_version && new->status != COINSTR_STATE_FREE) {
    new->starter_address = old.creator_address;
    new->creator_address = old.creator_id ? address_of_id(trace, old.creator_id) : 0;
  }
  return new;
}

// NULL if the record is too short to have that.
static const void *part_of_state(const struct trace *trace, uint32_t index, size_t offset,
                                 size_t size) {
  const uint8_t *record = stored_record(trace, COINSTR_POOL_THREAD_STATES, index);
  return record && chunk_of(trace, COINSTR_POOL_THREAD_STATES, index)->record_size >= offset + size
             ? record + offset
             : NULL;
}

// A block always had its own fill, so block_end_address is not needed.
static const void *convert_thread_state(const struct trace *trace, uint32_t index,
                                        const struct old_thread_state *shared) {
  uint32_t tid = ACQUIRE(shared->tid);
  struct old_thread_state old = *shared;
  const struct coinstr_block_record *block = stored_record(
      trace, COINSTR_POOL_HISTORY, trace_index_at(trace, COINSTR_POOL_HISTORY, old.block_address));
  const uint64_t *fill =
      block ? &block->fill : part_of_state(trace, index, UNKEPT_FILL_OFFSET, sizeof *fill);
  trace->format_1->thread_state = (struct coinstr_thread_state_record){
      .tid = tid,
      .thread = old.thread,
      .usage = old.usage,
      .block_sequence = block ? ACQUIRE(block->sequence) : 0,
      .suspending_id = old.suspending_id,
      .now_ns = old.now_ns,
      .run_ns = old.run_ns,
      .current_address = old.current_address,
      .suspending_site = old.suspending_site,
      .block_events = fill ? coinstr_fill_events(ACQUIRE(*fill)) : 0};
  return &trace->format_1->thread_state;
}

static const void *convert_totals(const struct trace *trace, const struct old_totals *old) {
  trace->format_1->totals = (struct coinstr_totals_record){.site = (uint32_t)ACQUIRE(old->site),
                                                           .max_ns = old->times.max_ns,
                                                           .total_ns = old->times.total_ns,
                                                           .latest_ns = COINSTR_NO_INTERVAL,
                                                           .created = old->counts[0],
                                                           .finished = old->counts[1],
                                                           .cancelled = old->counts[2]};
  return &trace->format_1->totals;
}

static const void *convert_histogram(const struct trace *trace, const struct old_totals *old) {
  struct coinstr_histogram_record *histogram = &trace->format_1->histogram;
  histogram->site = (uint32_t)ACQUIRE(old->site);
  memcpy(histogram->buckets, old->times.buckets, sizeof histogram->buckets);
  return histogram;
}

struct recoding {
  uint8_t *out;
  uint64_t epoch_ns;
  uint64_t id_high;
  uint32_t old_caller;
  uint32_t stated_caller;
};

static void put(struct recoding *recoding, uint64_t value, size_t bytes) {
  memcpy(recoding->out, &value, sizeof value);
  recoding->out += bytes;
}

// Returns the old event's size, or 0 if it is malformed.
static size_t recode_event(struct recoding *recoding, const uint8_t *at, const uint8_t *end) {
  uint64_t head = load64(at);
  unsigned kind = head % KIND_COUNT;
  uint32_t site = (head >> COINSTR_EVENT_KIND_BITS) & COINSTR_SITE_MASK;
  struct old_event old = old_events[kind];
  size_t size = old.bytes + (kind == OLD_LABEL ? site : 0);
  if (!size || size > (size_t)(end - at))
    return 0;
  const uint8_t *operands = at + COINSTR_EVENT_HEAD_BYTES;
  if (kind == OLD_EPOCH)
    recoding->epoch_ns = load64(operands);
  if (kind == OLD_ID_HIGH)
    recoding->id_high = load64(operands) << 32;
  if (kind == OLD_CALLER)
    recoding->old_caller = site;
  uint32_t caller = kind == OLD_RESUME_CALLED ? recoding->old_caller : 0;
  if (old.kind == COINSTR_EVENT_RESUME && caller != recoding->stated_caller)
    put(recoding, coinstr_event_head(COINSTR_EVENT_CALLER, recoding->stated_caller = caller, 0),
        COINSTR_EVENT_HEAD_BYTES);
  if (!old.kind)
    return size;
  if (old.kind >= COINSTR_EVENT_FIRST_SIZED)
    site = (uint32_t)size - COINSTR_EVENT_HEAD_BYTES;
  uint64_t time_ns = recoding->epoch_ns + (head >> COINSTR_EVENT_TIME_SHIFT);
  put(recoding, coinstr_event_head(old.kind, site, time_ns), COINSTR_EVENT_HEAD_BYTES);
  if (old.has_id) {
    put(recoding, recoding->id_high | (uint32_t)load64(operands), COINSTR_EVENT_ID_BYTES);
    operands += sizeof(uint32_t);
  }
  recoding->out = mempcpy(recoding->out, operands, (size_t)(at + size - operands));
  return size;
}

static const void *convert_block(const struct trace *trace,
                                 const struct coinstr_block_record *shared) {
  struct {
    struct coinstr_block_record block;
    uint8_t padding[EVENT_PADDING];
  } old;
  uint64_t sequence = ACQUIRE(shared->sequence), fill = ACQUIRE(shared->fill);
  old.block = *shared;
  memset(old.padding, 0, sizeof old.padding);
  __atomic_thread_fence(__ATOMIC_ACQUIRE); // As in blocks_read.
  union block_copy *new = &trace->format_1->block;
  new->record.sequence = ACQUIRE(shared->sequence) == sequence ? sequence : 0;
  new->record.thread_state = old.block.thread_state;

  struct recoding recoding = {.out = block_copy_events(new)};
  const uint8_t *at = old.block.events,
                *end = at + MIN(coinstr_fill_bytes(fill), sizeof old.block.events);
  for (size_t size = 1; at < end && size; at += size)
    size = recode_event(&recoding, at, end);
  if (at < end)
    put(&recoding, 0, COINSTR_EVENT_HEAD_BYTES); // No kind, so that the damage still shows.
  new->record.fill =
      coinstr_fill(coinstr_fill_events(fill), (uint64_t)(recoding.out - block_copy_events(new)));
  return new;
}

const void *format_1_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index) {
  if (pool == COINSTR_POOL_ENDINGS) {
    size_t size = sizeof(struct coinstr_ending_record);
    return part_of_state(trace, (index - 1) / ENDINGS_PER_STATE + 1,
                         ENDINGS_OFFSET + (index - 1) % ENDINGS_PER_STATE * size, size);
  }
  const void *old =
      stored_record(trace, pool == COINSTR_POOL_HISTOGRAMS ? COINSTR_POOL_TOTALS : pool, index);
  if (!old)
    return NULL;
  switch (pool) {
  case COINSTR_POOL_SITES:
    return ACQUIRE(*(const uint32_t *)old) ? memcpy(&trace->format_1->site, old, OLD_SITE_BYTES)
                                           : NULL;
  case COINSTR_POOL_COROUTINES:
    return convert_coroutine(trace, old);
  case COINSTR_POOL_THREAD_STATES:
    return convert_thread_state(trace, index, old);
  case COINSTR_POOL_TOTALS:
    return convert_totals(trace, old);
  case COINSTR_POOL_HISTOGRAMS:
    return convert_histogram(trace, old);
  case COINSTR_POOL_HISTORY:
    return convert_block(trace, old);
  default:
    return old;
  }
}
