// Remembers recently destroyed frames, to catch calls through dead handles. The table is
// direct-mapped and shared without locks: a collision only ever forgets a frame.
#ifndef COINSTR_GRAVES_H
#define COINSTR_GRAVES_H

#include "probes/coroutine.h"

enum { GRAVE_BITS = 13, DOOMED = 1 };

// The start of every C++20 coroutine's frame.
struct __attribute__((may_alias)) frame_header {
  uint64_t resume; // 0 at the final suspension.
  uint64_t destroy;
};

struct grave {
  uint64_t frame; // Plus DOOMED from the call of destroy() until the frame is freed.
  uint64_t destroy;
  uint64_t id;
  uint32_t site;
  uint32_t call_site;
};

HOT struct grave *coinstr_grave_for(struct grave *graves, uint64_t frame) {
  return &graves[(uint32_t)((uint32_t)(frame >> 3) * 0x9e3779b1U) >> (32 - GRAVE_BITS)];
}

// For a new frame.
HOT void coinstr_clear_grave(struct grave *graves, uint64_t frame) {
  struct grave *grave = coinstr_grave_for(graves, frame);
  if ((PEEK(grave->frame) & ~(uint64_t)DOOMED) == frame)
    PUBLISH(grave->frame, 0);
}

HOT void coinstr_doom(const struct lane *lane, uint64_t frame, uint32_t call_site) {
  struct grave *grave = coinstr_grave_for(lane->graves, frame);
  PUBLISH(grave->frame, frame + DOOMED);
  grave->call_site = call_site;
}

// Returns the call that destroyed the coroutine, or 0.
HOT uint32_t coinstr_bury(const struct lane *lane, const coroutine_record *coroutine) {
  uint64_t frame = coroutine->frame_address;
  struct grave *grave = coinstr_grave_for(lane->graves, frame);
  uint32_t call_site = PEEK(grave->frame) == frame + DOOMED ? grave->call_site : 0;
  grave->destroy = ((const struct frame_header *)frame)->destroy;
  grave->id = coroutine->id;
  grave->site = coinstr_site_of(coroutine);
  grave->call_site = call_site;
  PUBLISH(grave->frame, frame);
  return call_site;
}

// True also of a null handle, which the program is left to trip over by itself.
HOT bool coinstr_may_be_dead(const struct lane *lane, uint64_t frame) {
  return PEEK(coinstr_grave_for(lane->graves, frame)->frame) == frame || !frame;
}

HOT bool coinstr_may_not_resume(const struct lane *lane, uint64_t frame) {
  const coroutine_record *current = coinstr_current(lane);
  return coinstr_may_be_dead(lane, frame) || !((const struct frame_header *)frame)->resume ||
         (current && current->frame_address == frame);
}

// These look closer and raise what they find, before the call that will most likely crash.
void coinstr_check_resume(const struct lane *lane, uint64_t frame, uint32_t call_site);
void coinstr_check_destroy(const struct lane *lane, uint64_t frame, uint32_t call_site);

#endif
