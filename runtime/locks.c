#include "locks.h"

#include "findings.h"

void coinstr_check_locks(struct lane *lane, uint32_t site) {
  for (uint32_t i = lane->held_count; i-- > 0;) {
    if (lane->held[i].owner_id != lane->shared.last_suspended_id)
      continue;
    coinstr_raise(lane, &(struct occurrence){.kind = COINSTR_FINDING_LOCK_HELD,
                                             .site = site,
                                             .id = lane->held[i].owner_id,
                                             .coroutine = lane->last.record});
    lane->held[i] = lane->held[--lane->held_count];
  }
}

void coinstr_note_locks(struct lane *lane, uint32_t site) {
  (void)lane;
  (void)site;
}
