// Takes encoded events apart. These load up to EVENT_PADDING bytes before any size is checked.
#ifndef COINSTR_READER_EVENT_BYTES_H
#define COINSTR_READER_EVENT_BYTES_H

#include "trace_format.h"

#include <stdbool.h>
#include <string.h>

enum { EVENT_PADDING = 24, KIND_COUNT = 1 << COINSTR_EVENT_KIND_BITS };

// With the head, and 0 for kinds that do not exist. A label's text comes on top.
static const uint8_t event_bytes[KIND_COUNT] = {
    [COINSTR_EVENT_CREATE] = 10,        [COINSTR_EVENT_RESUME] = 10,
    [COINSTR_EVENT_RESUME_CALLED] = 10, [COINSTR_EVENT_RESUME_TRANSFER] = 10,
    [COINSTR_EVENT_SUSPEND] = 6,        [COINSTR_EVENT_SUSPEND_AWAITS] = 6,
    [COINSTR_EVENT_DECLINE] = 10,       [COINSTR_EVENT_FINISH] = 6,
    [COINSTR_EVENT_DESTROY] = 14,       [COINSTR_EVENT_ENTER] = 10,
    [COINSTR_EVENT_EPOCH] = 14,         [COINSTR_EVENT_THREAD] = 14,
    [COINSTR_EVENT_ID_HIGH] = 10,       [COINSTR_EVENT_OPEN] = 10,
    [COINSTR_EVENT_CALLER] = 6,         [COINSTR_EVENT_LABEL] = 6,
};

static inline uint64_t load64(const uint8_t *at) {
  uint64_t value;
  memcpy(&value, at, sizeof value);
  return value;
}

static inline uint32_t operand(const uint8_t *event, unsigned position) {
  return (uint32_t)load64(event + COINSTR_EVENT_HEAD_BYTES + 4 * position);
}

static inline unsigned head_kind(uint64_t head) {
  return head % KIND_COUNT;
}

static inline uint32_t head_site(uint64_t head) {
  return (head >> COINSTR_EVENT_KIND_BITS) & COINSTR_SITE_MASK;
}

static inline uint64_t head_time_ns(uint64_t head) {
  return (head >> COINSTR_EVENT_TIME_SHIFT) & ((1 << COINSTR_EVENT_TIME_BITS) - 1);
}

static inline bool is_counted(unsigned kind) {
  return kind >= COINSTR_EVENT_CREATE && kind <= COINSTR_EVENT_ENTER;
}

// 0 if the event is malformed, or does not end by `end`.
static inline size_t event_size(const uint8_t *event, const uint8_t *end) {
  uint64_t head = load64(event);
  size_t size = event_bytes[head_kind(head)];
  if (head_kind(head) == COINSTR_EVENT_LABEL)
    size += head_site(head);
  return size <= (size_t)(end - event) ? size : 0;
}

#endif
