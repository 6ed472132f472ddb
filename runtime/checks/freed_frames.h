// Remembers recently destroyed frames, to catch calls through dead handles. The table is
// direct-mapped and shared without locks: a collision only ever forgets a frame.
#ifndef COINSTR_FREED_FRAMES_H
#define COINSTR_FREED_FRAMES_H

#include "core/thread_state.h"

enum { FREED_FRAME_BITS = 13, DESTROYING = 1 };

// The start of every C++20 coroutine's frame.
struct __attribute__((may_alias)) frame_header {
  uint64_t resume; // 0 at the final suspension.
  uint64_t destroy;
};

// Field by field, so that the addresses, which every call looks at, lie close together.
struct freed_frames {
  uint64_t address[1 << FREED_FRAME_BITS]; // Plus DESTROYING from the call until it is freed.
  uint64_t destroy[1 << FREED_FRAME_BITS];
  uint64_t id[1 << FREED_FRAME_BITS];
  uint32_t site[1 << FREED_FRAME_BITS];
  uint32_t call_site[1 << FREED_FRAME_BITS];
};

// The process's table. It is set before any thread enters a state through this copy of the runtime.
extern HIDDEN struct freed_frames *coinstr_freed_frames;

// Sets that, or returns false if there is no memory. Needs the lock.
bool coinstr_find_freed_frames(void);

HOT size_t coinstr_freed_slot(uint64_t frame) {
  return (uint32_t)frame * 0x9e3779b1U >> (32 - FREED_FRAME_BITS);
}

// False for a null handle, which the program is left to trip over by itself, and COINSTR_NO_FRAME.
HOT bool coinstr_is_address(uint64_t frame) {
  return frame > COINSTR_NO_FRAME;
}

HOT bool coinstr_may_be_freed(uint64_t frame) {
  return PEEK(coinstr_freed_frames->address[coinstr_freed_slot(frame)]) == frame;
}

HOT void coinstr_mark_allocated(uint64_t frame) {
  if (coinstr_may_be_freed(frame))
    PUBLISH(coinstr_freed_frames->address[coinstr_freed_slot(frame)], 0);
}

// The frame's destructors run next, and may destroy other frames before this one is freed.
HOT void coinstr_mark_destroying(uint64_t frame, uint32_t call_site) {
  struct freed_frames *table = coinstr_freed_frames;
  size_t slot = coinstr_freed_slot(frame);
  table->call_site[slot] = call_site;
  PUBLISH(table->address[slot], frame + DESTROYING);
}

// Returns the call that destroyed the coroutine, or 0.
HOT uint32_t coinstr_mark_freed(const coroutine_record *coroutine) {
  struct freed_frames *table = coinstr_freed_frames;
  uint64_t frame = coroutine->frame_address;
  size_t slot = coinstr_freed_slot(frame);
  if (UNLIKELY(PEEK(table->address[slot]) != frame + DESTROYING))
    table->call_site[slot] = 0;
  uint32_t call_site = table->call_site[slot];
  if (LIKELY(coinstr_is_address(frame)))
    table->destroy[slot] = ((const struct frame_header *)frame)->destroy;
  table->id[slot] = coroutine->id;
  table->site[slot] = coroutine->site;
  PUBLISH(table->address[slot], frame);
  return call_site;
}

// For a frame that may be freed. Raises a finding of that kind, and returns true, if it is.
SLOW_PATH bool coinstr_check_freed(const struct thread_state *thread, uint64_t frame,
                                   uint32_t call_site, enum coinstr_finding_kind kind);

#endif
