#include "store/history.h"

#include "base/shared.h"
#include "store/pools.h"

enum { CLAIM_TRIES = 64 };

// Every block of the history, in the order in which they are reused.
struct ring {
  struct coinstr_block_record **blocks;
  uint32_t size;
  bool is_complete; // Publishes the rest, which is then read without the lock.
  uint64_t reuse_ticket;
  uint64_t last_sequence;
};

static uint64_t count_of(const struct coinstr_block_record *block) {
  return coinstr_fill_events(block->fill);
}

static struct coinstr_block_record *add_block(struct ring *ring) {
  struct coinstr_block_record *block = NULL;
  coinstr_lock();
  size_t capacity = coinstr_shared->options.history / COINSTR_BLOCK_BYTES;
  if (!ring->blocks && capacity)
    ring->blocks = (struct coinstr_block_record **)coinstr_map(capacity * sizeof *ring->blocks);
  if (ring->blocks && !ring->is_complete)
    block = coinstr_take_records(COINSTR_POOL_HISTORY, 1).first;
  if (block) {
    block->writer_in_use = true;
    ring->blocks[ring->size++] = block;
  } else {
    PUBLISH(ring->is_complete, true);
  }
  coinstr_unlock();
  return block;
}

// Acquire pairs with the release in coinstr_release_block.
static bool claim(struct coinstr_block_record *block) {
  return !PEEK(block->writer_in_use) &&
         !__atomic_exchange_n(&block->writer_in_use, true, __ATOMIC_ACQUIRE);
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

struct coinstr_block_record *coinstr_claim_block(uint32_t thread_state) {
  struct ring *ring = STATE_IN(coinstr_shared->trace.history, struct ring);
  struct coinstr_block_record *block = ACQUIRE(ring->is_complete) ? NULL : add_block(ring);
  if (!block && !(block = reuse_oldest_block(ring)))
    return NULL;
  block->thread_state = thread_state;
  PUBLISH(block->sequence, ADD(ring->last_sequence, 1) + 1);
  return block;
}

void coinstr_release_block(struct coinstr_block_record *block) {
  ADD(coinstr_header()->sealed_events, count_of(block));
  PUBLISH(block->writer_in_use, false);
}

bool coinstr_reclaim_block(struct coinstr_block_record *block, uint64_t sequence) {
  if (!claim(block))
    return false;
  bool is_same = block->sequence == sequence;
  if (is_same)
    ADD(coinstr_header()->sealed_events, -count_of(block));
  else
    PUBLISH(block->writer_in_use, false);
  return is_same;
}

// With history=0 they are not lost, but overwritten at once.
void coinstr_count_unkept_events(uint64_t count) {
  struct coinstr_trace_header *header = coinstr_header();
  if (header->history_bytes) {
    coinstr_count_loss(COINSTR_LOST_EVENTS, count);
  } else {
    ADD(header->sealed_events, count);
    ADD(header->overwritten_events, count);
  }
}
