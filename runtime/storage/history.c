#include "storage/history.h"

#include "base/text.h"
#include "probes/coroutine.h"
#include "process/process.h"
#include "storage/pools.h"

enum { CLAIM_TRIES = 64 };

static uint64_t count_of(const struct coinstr_block_record *block) {
  return block->fill >> 32;
}

static struct coinstr_block_record *add_block(struct ring *ring) {
  struct coinstr_block_record *block = NULL;
  coinstr_lock_process();
  size_t capacity = coinstr_process.options.history / COINSTR_BLOCK_BYTES;
  if (!ring->blocks && capacity)
    ring->blocks = (struct coinstr_block_record **)coinstr_map(capacity * sizeof *ring->blocks);
  if (ring->blocks && !ring->is_complete)
    block = coinstr_take_records(COINSTR_POOL_HISTORY, 1).first;
  if (block) {
    block->in_use = true;
    ring->blocks[ring->size++] = block;
  } else {
    PUBLISH(ring->is_complete, true);
  }
  coinstr_unlock_process();
  return block;
}

// Acquire pairs with the release in coinstr_release_block.
static bool claim(struct coinstr_block_record *block) {
  return !PEEK(block->in_use) && !__atomic_exchange_n(&block->in_use, true, __ATOMIC_ACQUIRE);
}

static struct coinstr_block_record *reuse_oldest_block(struct ring *ring) {
  for (uint32_t i = 0; i < CLAIM_TRIES && i < ring->size; i++) {
    struct coinstr_block_record *block = ring->blocks[ADD(ring->reuse_ticket, 1) % ring->size];
    if (!claim(block))
      continue;
    // A reader that finds the same sequence before and after its copy has a whole block.
    PUBLISH(block->sequence, 0);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    ADD(coinstr_header()->overwritten_events, count_of(block));
    PUBLISH(block->fill, 0);
    return block;
  }
  return NULL;
}

static void use_block(struct lane *lane, struct coinstr_block_record *block, uint32_t bytes) {
  lane->block = block;
  lane->fill_limit = bytes - offsetof(struct coinstr_block_record, events) - PROBE_EVENT_BYTES;
  PUBLISH(lane->shared.block_address, block == coinstr_spare_of(lane) ? 0 : (uint64_t)block);
}

static void empty_spare(struct lane *lane) {
  struct coinstr_trace_header *header = coinstr_header();
  uint64_t count = count_of(coinstr_spare_of(lane));
  PUBLISH(coinstr_spare_of(lane)->fill, 0);
  if (count && header->history_bytes) {
    coinstr_count_loss(COINSTR_LOST_EVENTS, count);
  } else if (count) {
    ADD(header->sealed_events, count);
    ADD(header->overwritten_events, count);
  }
}

static void leave_block(struct lane *lane) {
  struct coinstr_block_record *block = (struct coinstr_block_record *)lane->shared.block_address;
  use_block(lane, coinstr_spare_of(lane), LANE_BYTES - COINSTR_LANE_SPARE_OFFSET);
  empty_spare(lane);
  if (!block)
    return;
  lane->released_block = block;
  lane->released_sequence = block->sequence;
  ADD(coinstr_header()->sealed_events, count_of(block));
  PUBLISH(block->in_use, false);
}

void coinstr_release_block(struct lane *lane) {
  leave_block(lane);
  lane->fill_limit = 0; // Any further event will ask for a block.
}

// A thread may write only a few events, so the lane's next one goes on in the same block.
static bool continue_released_block(struct lane *lane) {
  struct coinstr_block_record *block = lane->released_block;
  if (!block || !claim(block))
    return false;
  if (block->sequence != lane->released_sequence ||
      (uint32_t)block->fill > COINSTR_BLOCK_BYTES * 7 / 8) {
    PUBLISH(block->in_use, false);
    return false;
  }
  ADD(coinstr_header()->sealed_events, -count_of(block));
  use_block(lane, block, COINSTR_BLOCK_BYTES);
  return true;
}

static void state_epoch(const struct lane *lane) {
  coinstr_write_event(lane, COINSTR_EVENT_EPOCH, 0, lane->epoch_ns, 8, 0);
}

static void state_thread(const struct lane *lane) {
  uint64_t operands = lane->shared.tid | (uint64_t)lane->shared.thread << 32;
  coinstr_write_event(lane, COINSTR_EVENT_THREAD, 0, operands, 8, 0);
}

static void state_id(struct lane *lane, uint64_t id) {
  if (coinstr_history_knows_id(lane, id))
    return;
  lane->id_high = (uint32_t)(id >> 32);
  coinstr_write_event(lane, COINSTR_EVENT_ID_HIGH, 0, lane->id_high, 4, 0);
}

static void state_running_coroutines(struct lane *lane) {
  const struct coinstr_coroutine_record *stack[COINSTR_EVENT_MAX_OPEN];
  unsigned depth = 0;
  for (const struct coinstr_coroutine_record *coroutine = coinstr_current(lane);
       depth < COINSTR_EVENT_MAX_OPEN && coinstr_runs_on(coroutine, lane);
       coroutine = coinstr_outer_of(coroutine))
    stack[depth++] = coroutine;
  while (depth-- > 0) {
    state_id(lane, stack[depth]->id);
    coinstr_write_event(lane, COINSTR_EVENT_OPEN, coinstr_site_of(stack[depth]), stack[depth]->id,
                        4, 0);
  }
}

static void begin_block(struct lane *lane) {
  leave_block(lane);
  struct ring *ring = &coinstr_process.trace.ring;
  struct coinstr_block_record *block = ACQUIRE(ring->is_complete) ? NULL : add_block(ring);
  if (!block && !(block = reuse_oldest_block(ring)))
    return;
  block->lane = lane->index;
  PUBLISH(block->sequence, ADD(ring->last_sequence, 1) + 1);
  use_block(lane, block, COINSTR_BLOCK_BYTES);
  lane->id_high = 0;
  lane->call_site = 0;
  state_epoch(lane);
  state_thread(lane);
  state_running_coroutines(lane);
}

void coinstr_open_history(struct lane *lane) {
  leave_block(lane);
  if (continue_released_block(lane)) {
    state_epoch(lane);
    state_thread(lane);
  } else {
    begin_block(lane);
  }
}

void coinstr_prepare_history(struct lane *lane, uint64_t id, uint32_t extra_bytes) {
  if ((uint32_t)lane->block->fill + extra_bytes >= lane->fill_limit)
    begin_block(lane);
  if (id)
    state_id(lane, id);
}

void coinstr_write_label(struct lane *lane) {
  const struct coinstr_label_record *label = (const void *)coinstr_current(lane)->label_address;
  const char *text = label ? label->text : "";
  uint32_t length = (uint32_t)coinstr_length(text, sizeof label->text);
  coinstr_prepare_history(lane, 0, length);
  coinstr_copy(coinstr_begin_event(lane, COINSTR_EVENT_LABEL, length), text, length);
  PUBLISH(lane->block->fill, lane->block->fill + COINSTR_EVENT_HEAD_BYTES + length);
}

void coinstr_write_epoch(struct lane *lane) {
  lane->epoch_ns = lane->shared.now_ns;
  if (coinstr_history_has_room(lane))
    state_epoch(lane);
  else
    begin_block(lane);
}
