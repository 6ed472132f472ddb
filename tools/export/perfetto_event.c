// Events are nearly all of a trace, and packing them with protobuf-c more than doubles the time of
// an export. The field numbers are those of perfetto.proto.
#include "export/perfetto_event.h"

#include "support/text.h"

#include <string.h>

enum { VARINT = 0, FIXED64 = 1, BYTES = 2 };
enum { MAX_TEXT_BYTES = 3000 }; // An event has at most five texts.

enum { TRACE_PACKET = 1 };
enum { PACKET_TIMESTAMP = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11 };
enum {
  EVENT_CATEGORY = 3,
  EVENT_ANNOTATION = 4,
  EVENT_TYPE = 9,
  EVENT_NAME_IID = 10,
  EVENT_TRACK = 11,
  EVENT_NAME = 23,
  EVENT_COUNTER_VALUE = 30,
  EVENT_LOCATION = 34,
  EVENT_FLOW = 47,
  EVENT_TERMINATING_FLOW = 48,
};
enum { ANNOTATION_NAME = 1, ANNOTATION_NUMBER = 3, ANNOTATION_TEXT = 6, ANNOTATION_TEXT_IID = 17 };

static inline uint8_t *put_varint(uint8_t *at, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *at++ = (uint8_t)(value | 0x80);
  *at = (uint8_t)value;
  return at + 1;
}

static inline uint8_t *put_tag(uint8_t *at, unsigned field, unsigned wire_type) {
  return put_varint(at, field << 3 | wire_type);
}

static inline uint8_t *put_number(uint8_t *at, unsigned field, uint64_t value) {
  return put_varint(put_tag(at, field, VARINT), value);
}

static inline uint8_t *put_nonzero(uint8_t *at, unsigned field, uint64_t value) {
  return value ? put_number(at, field, value) : at;
}

static inline uint8_t *put_flow(uint8_t *at, unsigned field, uint64_t id) {
  return id ? mempcpy(put_tag(at, field, FIXED64), &id, sizeof id) : at;
}

static uint8_t *put_text(uint8_t *at, unsigned field, const char *text) {
  text = text_safe(text);
  size_t size = strnlen(text, MAX_TEXT_BYTES);
  if (text[size])
    size = (size_t)(g_utf8_find_prev_char(text, text + size) - text);
  return mempcpy(put_varint(put_tag(at, field, BYTES), size), text, size);
}

// Gives the start of its body, after one byte for the length.
static inline uint8_t *begin_message(uint8_t *at, unsigned field) {
  return put_tag(at, field, BYTES) + 1;
}

static inline uint8_t *end_message(uint8_t *body, uint8_t *end) {
  size_t size = (size_t)(end - body);
  if (G_UNLIKELY(size >= 0x80))
    memmove(body + 1, body, size);
  return put_varint(body - 1, size) + size;
}

static inline uint8_t *put_argument(uint8_t *at, const struct argument *argument) {
  if (!argument->text && !argument->text_iid && !argument->number)
    return at;
  uint8_t *body = begin_message(at, EVENT_ANNOTATION);
  at = put_number(body, ANNOTATION_NAME, argument->name);
  if (argument->text)
    at = put_text(at, ANNOTATION_TEXT, argument->text);
  else if (argument->text_iid)
    at = put_number(at, ANNOTATION_TEXT_IID, argument->text_iid);
  else
    at = put_number(at, ANNOTATION_NUMBER, argument->number);
  return end_message(body, at);
}

size_t pack_event(uint8_t *out, uint32_t sequence, uint64_t timestamp,
                  const struct track_event *event) {
  uint8_t *packet = begin_message(out, TRACE_PACKET);
  uint8_t *at = put_number(packet, PACKET_TIMESTAMP, timestamp);
  at = put_number(at, PACKET_SEQUENCE, sequence);
  uint8_t *body = begin_message(at, PACKET_EVENT);
  at = put_number(body, EVENT_TYPE, event->type);
  at = put_number(at, EVENT_TRACK, event->track);
  at = put_nonzero(at, EVENT_CATEGORY, event->category);
  at = put_nonzero(at, EVENT_NAME_IID, event->name_iid);
  at = put_nonzero(at, EVENT_LOCATION, event->location_iid);
  at = put_flow(at, EVENT_FLOW, event->flow_out);
  at = put_flow(at, EVENT_TERMINATING_FLOW, event->flow_in);
  if (event->name)
    at = put_text(at, EVENT_NAME, event->name);
  if (event->type == PERFETTO__TRACK_EVENT__TYPE__COUNTER)
    at = put_number(at, EVENT_COUNTER_VALUE, event->count);
  for (unsigned i = 0; i < G_N_ELEMENTS(event->arguments); i++)
    at = put_argument(at, &event->arguments[i]);
  return (size_t)(end_message(packet, end_message(body, at)) - out);
}
