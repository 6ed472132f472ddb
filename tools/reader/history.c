// Each thread state has a cursor that stands before its next event, and a tournament picks the
// earliest.
#include "reader/history.h"

#include "reader/blocks.h"
#include "reader/event_bytes.h"
#include "reader/history_labels.h"
#include "reader/internal.h"
#include "reader/tournament.h"

#define NEVER UINT64_MAX

struct cursor {
  const uint8_t *at; // In `block`.
  const uint8_t *end;
  uint64_t time_ns; // Of the event at `at`.
  uint64_t epoch_ns;
  uint32_t caller;
  uint32_t tid;
  uint32_t thread;
  uint32_t thread_state;
  uint32_t unread; // Of the events that the block claims.
  bool restarts;
  // frames[0] stands for the thread's own stack, so that there is always a top.
  struct history_frame *frames;
  uint32_t depth;
  uint32_t capacity;
  struct history_frame popped;
  // While a block restates the stack: the frames above `depth` are those that it should list.
  uint32_t expected_depth;
  const struct block_entry *next_block;
  const struct block_entry *end_block;
  union block_copy block;
};

struct history {
  struct event event;
  GPtrArray *cursors;
  struct tournament tournament;
  struct cursor *current; // Gave the last event, and is still the winner.
  uint32_t site_count;
  struct trace *trace;
  GArray *blocks;
  struct labels labels;
  bool is_rehearsal;
  unsigned blocks_read;
  uint64_t skipped;
};

static inline uint32_t checked_site(const struct history *history, uint32_t site) {
  return site <= history->site_count ? site : 0;
}

static inline void push(struct cursor *cursor, struct history_frame frame) {
  if (G_UNLIKELY(++cursor->depth == cursor->capacity))
    cursor->frames = g_renew(struct history_frame, cursor->frames, cursor->capacity *= 2);
  cursor->frames[cursor->depth] = frame;
}

static void forget_stack(struct cursor *cursor) {
  cursor->depth = cursor->expected_depth = 0;
  cursor->popped = (struct history_frame){0};
  cursor->restarts = true;
}

static void mark_damaged(struct history *history) {
  history->trace->cache->damaged = true;
}

static bool load_block(struct history *history, struct cursor *cursor) {
  history->skipped += cursor->unread;
  cursor->unread = 0;
  while (cursor->next_block < cursor->end_block) {
    const struct block_entry *entry = cursor->next_block++;
    history->blocks_read++;
    if (blocks_read(history->trace, entry, &cursor->block)) {
      cursor->at = block_copy_events(&cursor->block);
      cursor->end = cursor->at + coinstr_fill_bytes(entry->fill);
      cursor->unread = coinstr_fill_events(entry->fill);
      cursor->caller = 0;
      return true;
    }
    history->skipped += coinstr_fill_events(entry->fill);
    forget_stack(cursor);
  }
  return false;
}

static void begin_restating(struct cursor *cursor, uint32_t tid, uint32_t thread) {
  if (tid != cursor->tid || thread != cursor->thread)
    forget_stack(cursor);
  cursor->tid = tid;
  cursor->thread = thread;
  cursor->expected_depth = cursor->depth;
  cursor->depth -= MIN(cursor->depth, COINSTR_EVENT_MAX_OPEN);
}

// Events were lost if a block opens with another stack than the one before it left.
static void restate(struct history *history, struct cursor *cursor, uint64_t id, uint32_t site) {
  if (cursor->depth >= cursor->expected_depth || cursor->frames[cursor->depth + 1].id != id)
    cursor->restarts = true;
  push(cursor, (struct history_frame){id, labels_get(&history->labels, id), site});
}

static void relabel(struct history *history, struct history_frame *frame, const uint8_t *text,
                    size_t size) {
  frame->label =
      history->is_rehearsal ? NULL : labels_keep(&history->labels, (const char *)text, size);
  labels_set(&history->labels, frame->id, frame->label);
}

// Applies the event at the cursor, which only sets state. False if it is malformed.
static bool apply_state(struct history *history, struct cursor *cursor) {
  const uint8_t *at = cursor->at;
  uint64_t head = load64(at);
  unsigned kind = head_kind(head);
  uint32_t site = head_site(head);
  size_t size = event_size(at, cursor->end);
  if (size == 0)
    return false;
  cursor->at += size;
  if (kind == COINSTR_EVENT_CALLER)
    cursor->caller = checked_site(history, site);
  else if (kind == COINSTR_EVENT_EPOCH)
    cursor->epoch_ns = operand(at, 0) & INT64_MAX;
  else if (kind == COINSTR_EVENT_THREAD)
    begin_restating(cursor, (uint32_t)operand(at, 0), (uint32_t)operand(at, 4));
  else if (kind == COINSTR_EVENT_OPEN)
    restate(history, cursor, operand_id(at), checked_site(history, site));
  else if (kind == COINSTR_EVENT_LABEL && cursor->depth)
    relabel(history, &cursor->frames[cursor->depth], at + COINSTR_EVENT_HEAD_BYTES, site);
  return true;
}

static inline bool stands_at_event(const struct cursor *cursor) {
  unsigned kind = head_kind(load64(cursor->at));
  return is_counted(kind) && event_bytes[kind] <= cursor->end - cursor->at;
}

static bool skip_to_event(struct history *history, struct cursor *cursor) {
  while (!stands_at_event(cursor)) {
    if (cursor->at == cursor->end) {
      if (!load_block(history, cursor))
        return false;
    } else if (!apply_state(history, cursor)) {
      mark_damaged(history);
      forget_stack(cursor);
      cursor->at = cursor->end;
    }
  }
  cursor->restarts |= cursor->depth < cursor->expected_depth;
  cursor->expected_depth = 0;
  return true;
}

// Moves to the thread state's next counted event and gives its time, or NEVER at the end.
static inline uint64_t advance(struct history *history, struct cursor *cursor) {
  if (G_UNLIKELY(!stands_at_event(cursor)) && !skip_to_event(history, cursor))
    return NEVER;
  uint64_t time_ns = head_time_ns(load64(cursor->at), cursor->epoch_ns);
  return cursor->time_ns = MAX(cursor->time_ns, time_ns);
}

static inline void decode_push(struct history *history, struct cursor *cursor,
                               enum event_kind kind) {
  struct event *event = &history->event;
  event->kind = kind;
  event->label = labels_get(&history->labels, event->id);
  push(cursor, (struct history_frame){event->id, event->label, event->site});
}

static inline bool decode_pop(struct event *event, struct cursor *cursor, enum event_kind kind) {
  if (G_UNLIKELY(cursor->depth == 0))
    return false;
  const struct history_frame *top = &cursor->frames[cursor->depth--];
  cursor->popped.id = event->id = top->id;
  event->label = top->label;
  cursor->popped.site = top->site;
  event->kind = kind;
  event->depth = cursor->depth;
  return true;
}

static void decode_decline(struct history *history, struct cursor *cursor) {
  struct event *event = &history->event;
  decode_push(history, cursor, EVENT_DECLINE);
  if (trace_site(history->trace, event->site)->kind == COINSTR_SITE_FINAL)
    cursor->depth--;
  else if (cursor->popped.id == event->id)
    cursor->frames[cursor->depth].site = cursor->popped.site;
}

// False for an event of a coroutine that only overwritten events could name.
static inline bool decode(struct history *history, struct cursor *cursor) {
  const uint8_t *at = cursor->at;
  uint64_t head = load64(at);
  const struct history_frame *top = &cursor->frames[cursor->depth];
  struct event *event = &history->event;
  cursor->at += event_bytes[head_kind(head)];
  cursor->unread -= cursor->unread != 0;
  *event = (struct event){.time_ns = cursor->time_ns,
                          .id = operand_id(at),
                          .site = checked_site(history, head_site(head)),
                          .tid = cursor->tid,
                          .thread = cursor->thread,
                          .thread_state = cursor->thread_state,
                          .depth = cursor->depth,
                          .restarts = cursor->restarts};
  switch (head_kind(head)) {
  case COINSTR_EVENT_CREATE:
    event->by_id = top->id;
    if (top->label && !history->is_rehearsal)
      labels_set(&history->labels, event->id, top->label);
    decode_push(history, cursor, EVENT_CREATE);
    return true;
  case COINSTR_EVENT_RESUME:
    event->call_site = cursor->caller;
    event->by_id = top->id;
    decode_push(history, cursor, EVENT_RESUME);
    return true;
  case COINSTR_EVENT_RESUME_TRANSFER:
    event->by_id = cursor->popped.id;
    event->by_transfer = true;
    decode_push(history, cursor, EVENT_RESUME);
    return true;
  case COINSTR_EVENT_SUSPEND_AWAITS:
    event->awaited_id = cursor->popped.id;
    __attribute__((fallthrough));
  case COINSTR_EVENT_SUSPEND:
    return decode_pop(event, cursor, EVENT_SUSPEND);
  case COINSTR_EVENT_FINISH:
    return decode_pop(event, cursor, EVENT_FINISH);
  case COINSTR_EVENT_DECLINE:
    decode_decline(history, cursor);
    return true;
  case COINSTR_EVENT_DESTROY:
    event->kind = EVENT_DESTROY;
    event->by_id = top->id;
    event->call_site = checked_site(history, (uint32_t)operand(at, COINSTR_EVENT_ID_BYTES));
    if ((event->label = labels_get(&history->labels, event->id)) && !history->is_rehearsal)
      labels_set(&history->labels, event->id, NULL);
    return true;
  default:
    event->kind = EVENT_ENTER;
    event->guard = (uint32_t)operand(at, 0);
    event->id = top->id;
    event->label = top->label;
    event->site = top->site;
    event->depth -= event->depth != 0;
    return true;
  }
}

static void free_cursor(void *cursor) {
  g_free(((struct cursor *)cursor)->frames);
  g_free(cursor);
}

static struct cursor *new_cursor(const struct block_entry *first, const struct block_entry *end) {
  struct cursor *cursor = g_new0(struct cursor, 1);
  cursor->at = cursor->end = block_copy_events(&cursor->block);
  cursor->thread_state = first->thread_state;
  cursor->restarts = true;
  cursor->capacity = 16;
  cursor->frames = g_new0(struct history_frame, cursor->capacity);
  cursor->next_block = first;
  cursor->end_block = end;
  return cursor;
}

static void start(struct history *history) {
  GPtrArray *cursors = history->cursors;
  g_ptr_array_set_size(cursors, 0);
  history->blocks_read = history->skipped = 0;
  const struct block_entry *blocks = (const void *)history->blocks->data;
  for (unsigned first = 0, end = 0; first < history->blocks->len; first = end) {
    while (end < history->blocks->len && blocks[end].thread_state == blocks[first].thread_state)
      end++;
    g_ptr_array_add(cursors, new_cursor(&blocks[first], &blocks[end]));
  }
  struct tournament *tournament = &history->tournament;
  tournament->lead_ns = 0;
  tournament->count = MAX(cursors->len, 1);
  tournament->nodes = g_renew(struct entrant, tournament->nodes, tournament->count);
  g_autofree uint64_t *times = g_new(uint64_t, tournament->count);
  for (unsigned i = 0; i < tournament->count; i++)
    times[i] = i < cursors->len ? advance(history, cursors->pdata[i]) : NEVER;
  tournament->nodes[0] = tournament_play(tournament, times, 1);
}

// A coroutine's present label holds for its older events only if none of them changed it.
static void drop_labels_that_change(struct history *history) {
  history->is_rehearsal = true;
  start(history);
  while (history_next(history))
    continue;
  history->is_rehearsal = false;
}

struct history *history_open(struct trace *trace) {
  struct history *history = g_new0(struct history, 1);
  history->trace = trace;
  history->site_count = trace_count(trace, COINSTR_POOL_SITES);
  history->blocks = blocks_list(trace);
  history->cursors = g_ptr_array_new_with_free_func(free_cursor);
  labels_init(&history->labels);
  labels_take_from_live_table(&history->labels, trace);
  if (history->labels.in_use)
    drop_labels_that_change(history);
  start(history);
  return history;
}

void history_close(struct history *history) {
  if (!history)
    return;
  g_ptr_array_unref(history->cursors);
  g_free(history->tournament.nodes);
  g_array_unref(history->blocks);
  labels_clear(&history->labels);
  g_free(history);
}

const struct event *history_next(struct history *history) {
  for (;; history->skipped++) {
    if (G_LIKELY(history->current))
      tournament_replay(&history->tournament, advance(history, history->current));
    struct entrant winner = history->tournament.nodes[0];
    struct cursor *cursor = winner.time_ns == NEVER ? NULL : history->cursors->pdata[winner.index];
    history->current = cursor;
    if (!cursor)
      return NULL;
    if (G_LIKELY(decode(history, cursor))) {
      cursor->restarts = false;
      return &history->event;
    }
  }
}

const struct history_frame *history_stack(const struct history *history, uint32_t *depth) {
  *depth = history->current ? history->current->depth : 0;
  return history->current ? history->current->frames + 1 : NULL;
}

double history_progress(const struct history *history) {
  return history->blocks->len ? (double)history->blocks_read / history->blocks->len : 1;
}

uint64_t history_skipped(const struct history *history) {
  return history->skipped;
}

const char *event_kind_name(enum event_kind kind) {
  static const char *const names[] = {"create", "resume",  "suspend", "decline",
                                      "finish", "destroy", "enter"};
  return names[kind];
}
