// Finds resumes of coroutines that are running, have finished or are gone. A finding is stored
// before the jump, which will most likely crash.
#ifndef COINSTR_RESUMES_H
#define COINSTR_RESUMES_H

#include "checks/freed_frames.h"

// Looks closer at a resume that is suspect. `site` is the call, or the await that transfers.
SLOW_PATH void coinstr_examine_resume(const struct thread_state *thread, uint64_t frame,
                                      uint32_t site);

// For a frame that is an address.
HOT bool coinstr_may_have_ended(uint64_t frame) {
  return coinstr_may_be_freed(frame) || !((const struct frame_header *)frame)->resume;
}

HOT bool coinstr_is_current_frame(const struct thread_state *thread, uint64_t frame) {
  return coinstr_current(thread) && coinstr_current(thread)->frame_address == frame;
}

#endif
