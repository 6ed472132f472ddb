#include "core/events.h"

#include "base/text.h"
#include "store/history.h"

// More than can be written from one coinstr_make_room to the next, apart from a label's text.
enum { RESERVED_BYTES = 64 };

static void write_to(struct thread_state *thread, uint8_t *events, size_t bytes, uint64_t fill) {
  thread->block_limit_address = (uint64_t)events + bytes - RESERVED_BYTES;
  thread->record.block_events = coinstr_fill_events(fill);
  PUBLISH(thread->record.block_end_address, (uint64_t)events + coinstr_fill_bytes(fill));
}

// A reader takes a block's fill from the thread state only until the block has its own.
void coinstr_close_history(struct thread_state *thread) {
  uint32_t events = thread->record.block_events;
  uint64_t sequence = thread->record.block_sequence;
  if (sequence)
    PUBLISH(thread->block->fill, coinstr_fill(events, thread->record.block_end_address -
                                                          (uint64_t)thread->block->events));
  PUBLISH(thread->record.block_sequence, 0);
  write_to(thread, thread->discarded_events, 0, 0);
  if (sequence) {
    thread->released_sequence = sequence;
    coinstr_release_block(thread->block);
  } else if (events) {
    coinstr_count_unkept_events(events);
  }
}

// Goes on after the events that the block has.
static void use_block(struct thread_state *thread, struct coinstr_block_record *block) {
  thread->block = block;
  write_to(thread, block->events, sizeof block->events, block->fill);
  PUBLISH(thread->record.block_sequence, block->sequence);
  PUBLISH(block->fill, 0);
}

static void put_sized(struct events *events, enum coinstr_event_kind kind, uint64_t operand) {
  coinstr_put_event(events, kind, sizeof operand);
  coinstr_put_operand(events, operand, sizeof operand);
}

// Writes all that a reader needs in order to start here.
static void restate(struct thread_state *thread) {
  const coroutine_record *stack[COINSTR_EVENT_MAX_OPEN];
  unsigned depth = 0;
  for (const coroutine_record *coroutine = coinstr_current(thread);
       depth < COINSTR_EVENT_MAX_OPEN && coinstr_runs_on(coroutine, thread);
       coroutine = coinstr_outer_of(coroutine))
    stack[depth++] = coroutine;
  struct events events = coinstr_begin_events(thread);
  put_sized(&events, COINSTR_EVENT_EPOCH, thread->epoch.start_ns);
  put_sized(&events, COINSTR_EVENT_THREAD,
            thread->record.tid | (uint64_t)thread->record.thread << 32);
  while (depth-- > 0)
    coinstr_put_event_of(&events, COINSTR_EVENT_OPEN, stack[depth]->site, stack[depth]->id);
  coinstr_publish_events(thread, &events);
}

SLOW_PATH void coinstr_next_block(struct thread_state *thread) {
  struct coinstr_block_record *block = NULL;
  if (coinstr_is_set_up(thread)) {
    coinstr_close_history(thread);
    block = coinstr_claim_block(thread->index);
  }
  if (!block) {
    write_to(thread, thread->discarded_events, sizeof thread->discarded_events, 0);
    return;
  }
  use_block(thread, block);
  thread->stated_call_site = 0;
  restate(thread);
}

// A thread may write only a few events, so the next one goes on in its block if that has room.
void coinstr_open_history(struct thread_state *thread) {
  coinstr_close_history(thread);
  struct coinstr_block_record *block = thread->block;
  if (block && coinstr_fill_bytes(PEEK(block->fill)) < COINSTR_BLOCK_BYTES * 7 / 8 &&
      coinstr_reclaim_block(block, thread->released_sequence)) {
    use_block(thread, block);
    restate(thread);
  } else {
    coinstr_next_block(thread);
  }
}

void coinstr_write_epoch(struct thread_state *thread) {
  coinstr_make_room(thread);
  struct events events = coinstr_begin_events(thread);
  put_sized(&events, COINSTR_EVENT_EPOCH, thread->epoch.start_ns);
  coinstr_publish_events(thread, &events);
}

void coinstr_write_label(struct thread_state *thread) {
  const struct coinstr_label_record *label = (const void *)coinstr_current(thread)->label_address;
  const char *text = label ? label->text : "";
  uint32_t length = (uint32_t)coinstr_length(text, sizeof label->text);
  if (thread->record.block_end_address + length >= thread->block_limit_address)
    coinstr_next_block(thread);
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event(&events, COINSTR_EVENT_LABEL, length);
  coinstr_copy(events.end, text, length);
  events.end += length;
  coinstr_publish_events(thread, &events);
}
