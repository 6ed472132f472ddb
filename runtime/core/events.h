// Writes a thread's events into its block of the history.
#ifndef COINSTR_EVENTS_H
#define COINSTR_EVENTS_H

#include "core/thread_state.h"

struct __attribute__((packed, may_alias)) unaligned {
  uint64_t word;
};

SLOW_PATH void coinstr_next_block(struct thread_state *thread);

// Makes room for the events of this probe, and for one more that ends a slice. A new block restates
// the running coroutines, so this must not come in the middle of a change to them.
HOT void coinstr_make_room(struct thread_state *thread) {
  if (UNLIKELY(thread->record.block_end_address >= thread->block_limit_address))
    coinstr_next_block(thread);
}

// Events that are being written, and that no reader sees yet.
struct events {
  uint8_t *end;
  uint64_t now_ns;
  uint32_t counted;
};

HOT struct events coinstr_begin_events(const struct thread_state *thread) {
  return (struct events){(uint8_t *)thread->record.block_end_address, thread->record.now_ns, 0};
}

// It stores a whole word, whose high bytes the next store overwrites.
HOT void coinstr_put_operand(struct events *events, uint64_t value, size_t bytes) {
  ((struct unaligned *)events->end)->word = value;
  events->end += bytes;
}

HOT void coinstr_put_event(struct events *events, enum coinstr_event_kind kind, uint32_t site) {
  coinstr_put_operand(events, coinstr_event_head(kind, site, events->now_ns),
                      COINSTR_EVENT_HEAD_BYTES);
  events->counted += kind <= COINSTR_EVENT_ENTER;
}

// For the kinds whose first operand is an ID.
HOT void coinstr_put_event_of(struct events *events, enum coinstr_event_kind kind, uint32_t site,
                              uint64_t id) {
  coinstr_put_event(events, kind, site);
  coinstr_put_operand(events, id, COINSTR_EVENT_ID_BYTES);
}

HOT void coinstr_publish_events(struct thread_state *thread, const struct events *events) {
  PUBLISH(thread->record.block_end_address, (uint64_t)events->end);
  thread->record.block_events += events->counted;
}

HOT void coinstr_write_caller(struct thread_state *thread, uint32_t call_site) {
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event(&events, COINSTR_EVENT_CALLER, thread->stated_call_site = call_site);
  coinstr_publish_events(thread, &events);
}

// For a thread that has just been given its state.
void coinstr_open_history(struct thread_state *thread);

// Lets other threads have its block. Any further event takes another.
void coinstr_close_history(struct thread_state *thread);

// These make their own room.
void coinstr_write_epoch(struct thread_state *thread);
void coinstr_write_label(struct thread_state *thread); // The current coroutine's.

#endif
