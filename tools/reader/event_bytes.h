// Takes encoded events apart. These load up to EVENT_PADDING bytes before any size is checked.
#ifndef COINSTR_READER_EVENT_BYTES_H
#define COINSTR_READER_EVENT_BYTES_H

#include "abi/trace_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { EVENT_PADDING = 24, KIND_COUNT = 1 << COINSTR_EVENT_KIND_BITS };
enum { MAX_BLOCK_BYTES = 2 * COINSTR_BLOCK_BYTES };
enum { BLOCK_HEAD_BYTES = offsetof(struct coinstr_block_record, events) };

// Room for any block that is read.
union block_copy {
  struct coinstr_block_record record;
  uint8_t bytes[MAX_BLOCK_BYTES + EVENT_PADDING];
};

static inline uint8_t *block_copy_events(union block_copy *copy) {
  return copy->bytes + BLOCK_HEAD_BYTES;
}

// With the head. 0 for the sized kinds, and for those that do not exist.
static const uint8_t event_bytes[KIND_COUNT] = {
    [COINSTR_EVENT_CREATE] = 12,          [COINSTR_EVENT_RESUME] = 12,
    [COINSTR_EVENT_RESUME_TRANSFER] = 12, [COINSTR_EVENT_SUSPEND] = 6,
    [COINSTR_EVENT_SUSPEND_AWAITS] = 6,   [COINSTR_EVENT_DECLINE] = 12,
    [COINSTR_EVENT_FINISH] = 6,           [COINSTR_EVENT_DESTROY] = 16,
    [COINSTR_EVENT_ENTER] = 10,           [COINSTR_EVENT_OPEN] = 12,
    [COINSTR_EVENT_CALLER] = 6,
};

static inline uint64_t load64(const uint8_t *at) {
  uint64_t value;
  memcpy(&value, at, sizeof value);
  return value;
}

// The eight bytes that start so far into the operands.
static inline uint64_t operand(const uint8_t *event, unsigned offset) {
  return load64(event + COINSTR_EVENT_HEAD_BYTES + offset);
}

static inline uint64_t operand_id(const uint8_t *event) {
  return operand(event, 0) & ((1ULL << 8 * COINSTR_EVENT_ID_BYTES) - 1);
}

static inline unsigned head_kind(uint64_t head) {
  return (head >> COINSTR_SITE_BITS) % KIND_COUNT;
}

static inline uint32_t head_site(uint64_t head) {
  return head & COINSTR_SITE_MASK;
}

// The first time from `epoch_ns` on that has the head's low bits.
static inline uint64_t head_time_ns(uint64_t head, uint64_t epoch_ns) {
  return epoch_ns +
         ((head >> COINSTR_EVENT_TIME_SHIFT) - epoch_ns) % (1 << COINSTR_EVENT_TIME_BITS);
}

static inline bool is_counted(unsigned kind) {
  return kind >= COINSTR_EVENT_CREATE && kind <= COINSTR_EVENT_ENTER;
}

// 0 if the event is malformed, or does not end by `end`.
static inline size_t event_size(const uint8_t *event, const uint8_t *end) {
  uint64_t head = load64(event);
  size_t size = head_kind(head) >= COINSTR_EVENT_FIRST_SIZED
                    ? COINSTR_EVENT_HEAD_BYTES + head_site(head)
                    : event_bytes[head_kind(head)];
  return size <= (size_t)(end - event) ? size : 0;
}

#endif
