// The complete form of each probe, for whatever its fast path cannot do: read another clock, begin
// an epoch or a block, allocate, count a hop, raise a finding, or mend a state that is not as it
// should be. Each is given the result of coinstr_enter, which may be NULL, and leaves the lane.
#ifndef COINSTR_SLOW_PATHS_H
#define COINSTR_SLOW_PATHS_H

#include "probe_abi.h"
#include "probes/transitions.h"
#include "storage/origins.h"

coroutine_record *coinstr_create_slowly(struct lane *lane, struct coinstr_descriptor *descriptor,
                                        uint64_t frame, uint64_t frame_bytes, struct origin origin);
coroutine_record *coinstr_create_suspended_slowly(struct lane *lane,
                                                  struct coinstr_descriptor *descriptor,
                                                  uint64_t frame, uint64_t frame_bytes,
                                                  struct origin origin);
void coinstr_resume_slowly(struct lane *lane, coroutine_record *coroutine);
void coinstr_suspend_slowly(struct lane *lane, coroutine_record *coroutine, uint32_t ordinal,
                            uint64_t target, uint64_t first, uint64_t second);
void coinstr_finish_slowly(struct lane *lane, coroutine_record *coroutine, uint32_t ordinal,
                           uint64_t target);
void coinstr_park_slowly(struct lane *lane, const struct coinstr_descriptor *descriptor,
                         uint32_t ordinal, uint64_t target);
void coinstr_decline_slowly(struct lane *lane, coroutine_record *coroutine);
void coinstr_destroy_slowly(struct lane *lane, coroutine_record *coroutine, uint32_t final_ordinal);
void coinstr_call_slowly(struct lane *lane, struct coinstr_descriptor *descriptor, uint64_t frame,
                         bool destroys);

#endif
