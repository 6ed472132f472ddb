// Async tracks. A wait is a span, nested in that of its awaiter. A coroutine that nobody awaits, or
// that is awaited beside another, has a track to itself until it ends; then one of the same
// function takes it over.
#ifndef COINSTR_EXPORT_PERFETTO_AWAITS_H
#define COINSTR_EXPORT_PERFETTO_AWAITS_H

#include "export/perfetto_packets.h"
#include "model/replay.h"

// The view state of each coroutine.
struct await_place {
  struct await_track *own;
  struct await_track *track; // Of its last span.
  uint32_t depth;
};

struct awaits;

struct awaits *awaits_new(struct packets *packets, struct trace *trace);
// Ends the spans that are open, and frees.
void awaits_close(struct awaits *awaits);

void awaits_add(struct awaits *awaits, const struct wait *wait);
void awaits_release(struct awaits *awaits, struct replayed *coroutine);

#endif
