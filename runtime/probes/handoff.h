// Tells the next probe which frame is about to be resumed or destroyed, by whom, and whether the
// clock needs reading again.
#ifndef COINSTR_HANDOFF_H
#define COINSTR_HANDOFF_H

#include "probe_abi.h"
#include "probes/lane.h"

// Enough for a child's start, end and destruction.
enum { REUSES_PER_READING = 4 };

HOT void coinstr_hand_off(struct lane *lane, uint64_t frame, uint32_t call_site,
                          bool is_same_time) {
  lane->handoff.frame = frame;
  lane->handoff.call_site = call_site;
  if (!is_same_time)
    lane->handoff.reuses_left = 0;
}

// After await_suspend, or in place of it.
HOT void coinstr_park(struct lane *lane, uint32_t site, uint64_t target) {
  lane->shared.suspending_site = target == COINSTR_NOT_PARKED ? site : 0;
  if (target > COINSTR_NOT_PARKED)
    coinstr_hand_off(lane, target, 0, true);
}

#endif
