// Remembers recently destroyed frames, to catch calls through dead handles. The table is
// direct-mapped and shared without locks: a collision only ever forgets a frame.
#ifndef COINSTR_FREED_FRAMES_H
#define COINSTR_FREED_FRAMES_H

#include "core/thread_state.h"

enum { FREED_FRAME_BITS = 13 };

// The start of every C++20 coroutine's frame.
struct __attribute__((may_alias)) frame_header {
  uint64_t resume; // 0 at the final suspension.
  uint64_t destroy;
};

struct freed_frame {
  uint64_t address;
  uint64_t destroy;
  uint64_t id;
  uint32_t site;
  uint32_t call_site;
};

// A server's frames come from all over its heap, so a probe that read their entries would wait for
// memory. It only writes those, and reads the tags, which are small enough to stay in the cache.
struct freed_frames {
  uint16_t tags[1 << FREED_FRAME_BITS]; // The low bits of a freed frame's address, or as follows.
  struct freed_frame entries[1 << FREED_FRAME_BITS];
};

// Frames are aligned, so neither is a freed frame's tag.
enum {
  TAG_DESTROYING = 1, // Added to the tag from the call until the frame is freed.
  TAG_NONE = 2,
};

// The process's table. It is set before any thread enters a state through this copy of the runtime.
extern HIDDEN struct freed_frames *coinstr_freed_frames;

// Sets that, or returns false if there is no memory. Needs the lock.
bool coinstr_find_freed_frames(void);

// About one slot for every 32 bytes, so that neighbours in one thread's heap share a cache line and
// other threads' frames do not. The odd part moves each of malloc's arenas to another start.
HOT size_t coinstr_freed_slot(uint64_t frame) {
  enum { SHIFT = 32 - FREED_FRAME_BITS };
  return (uint32_t)frame * ((1U << SHIFT) / 32 + 39) >> SHIFT;
}

// False for a null handle, which the program is left to trip over by itself, and COINSTR_NO_FRAME.
HOT bool coinstr_is_address(uint64_t frame) {
  return frame > COINSTR_NO_FRAME;
}

HOT bool coinstr_may_be_freed(uint64_t frame) {
  return PEEK(coinstr_freed_frames->tags[coinstr_freed_slot(frame)]) == (uint16_t)frame;
}

HOT void coinstr_mark_allocated(uint64_t frame) {
  if (coinstr_may_be_freed(frame))
    PUBLISH(coinstr_freed_frames->tags[coinstr_freed_slot(frame)], TAG_NONE);
}

// The frame's destructors run next, and may destroy other frames before this one is freed.
HOT void coinstr_mark_destroying(uint64_t frame, uint32_t call_site) {
  struct freed_frames *table = coinstr_freed_frames;
  size_t slot = coinstr_freed_slot(frame);
  table->entries[slot].call_site = call_site;
  PUBLISH(table->tags[slot], (uint16_t)(frame + TAG_DESTROYING));
}

// Returns the call that destroyed the coroutine, or 0. `jump_call_site` is that call, unless the
// destructors have made other jumps.
HOT uint32_t coinstr_mark_freed(const coroutine_record *coroutine, uint32_t jump_call_site) {
  struct freed_frames *table = coinstr_freed_frames;
  uint64_t frame = coroutine->frame_address;
  size_t slot = coinstr_freed_slot(frame);
  struct freed_frame *entry = &table->entries[slot];
  uint32_t call_site = jump_call_site;
  if (UNLIKELY(PEEK(table->tags[slot]) != (uint16_t)(frame + TAG_DESTROYING)))
    call_site = entry->call_site = 0;
  else if (!call_site)
    call_site = entry->call_site;
  if (LIKELY(coinstr_is_address(frame)))
    entry->destroy = ((const struct frame_header *)frame)->destroy;
  entry->address = frame;
  entry->id = coroutine->id;
  entry->site = coroutine->site;
  PUBLISH(table->tags[slot], (uint16_t)frame);
  return call_site;
}

// For a frame that may be freed. Raises a finding of that kind, and returns true, if it is.
SLOW_PATH bool coinstr_check_freed(const struct thread_state *thread, uint64_t frame,
                                   uint32_t call_site, enum coinstr_finding_kind kind);

#endif
