// Writes events. Each lane fills a block of its own, and takes the oldest when it needs another.
#ifndef COINSTR_HISTORY_H
#define COINSTR_HISTORY_H

#include "probes/lane.h"

// A lane that is within its fill_limit has this much room, which is more than any one probe needs.
enum { PROBE_EVENT_BYTES = 48 };

// Adds one to a block's count of events, when added to its fill.
#define COUNTED (1ULL << 32)

struct __attribute__((packed, may_alias)) unaligned {
  union {
    uint32_t u32;
    uint64_t u64;
  };
};

HOT bool coinstr_history_has_room(const struct lane *lane) {
  return (uint32_t)lane->block->fill < lane->fill_limit;
}

HOT bool coinstr_history_knows_id(const struct lane *lane, uint64_t id) {
  return id >> 32 == lane->id_high;
}

// Writes the head of an event at the lane's time, and returns where its operands go.
HOT uint8_t *coinstr_begin_event(const struct lane *lane, enum coinstr_event_kind kind,
                                 uint32_t site) {
  uint8_t *head = lane->block->events + (uint32_t)lane->block->fill;
  uint64_t time = lane->shared.now_ns - lane->epoch_ns;
  ((struct unaligned *)head)->u64 =
      kind + ((uint64_t)site << COINSTR_EVENT_KIND_BITS) + (time << COINSTR_EVENT_TIME_SHIFT);
  return head + COINSTR_EVENT_HEAD_BYTES;
}

// Appends an event with up to 8 bytes of operands.
HOT void coinstr_write_event(const struct lane *lane, enum coinstr_event_kind kind, uint32_t site,
                             uint64_t operands, uint32_t operand_bytes, uint64_t counted) {
  struct coinstr_block_record *block = lane->block;
  uint64_t fill = block->fill;
  struct unaligned *rest = (struct unaligned *)coinstr_begin_event(lane, kind, site);
  if (operand_bytes > sizeof rest->u32)
    rest->u64 = operands;
  else if (operand_bytes)
    rest->u32 = (uint32_t)operands;
  PUBLISH(block->fill, fill + counted + COINSTR_EVENT_HEAD_BYTES + operand_bytes);
}

// For a thread that has just moved into the lane.
void coinstr_open_history(struct lane *lane);

// Makes room for a probe's events and `extra_bytes` more, about the coroutine `id` unless that is
// 0.
void coinstr_prepare_history(struct lane *lane, uint64_t id, uint32_t extra_bytes);

// Makes the lane's time the start of a new epoch.
void coinstr_write_epoch(struct lane *lane);

// States the current coroutine's label.
void coinstr_write_label(struct lane *lane);

// Lets other lanes have the block.
void coinstr_release_block(struct lane *lane);

#endif
