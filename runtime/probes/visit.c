#include "probes/visit.h"

#include "process/process.h"
#include "trace_clock.h"

#include <errno.h>

bool coinstr_begin_visit(struct visit *visit, struct lane *lane) {
  // One that is not its own is from before a fork.
  if ((!lane || lane != coinstr_own_lane) && !(lane = coinstr_open_lane()))
    return false;
  *visit = (struct visit){lane, errno, PEEK(coinstr_process.times_locked), false};
  // A stack switch that we did not see may have carried the coroutine to another thread.
  if (coinstr_current(lane) && !coinstr_runs_on(coinstr_current(lane), lane))
    lane->shared.current_address = 0;
  return true;
}

void coinstr_take_time_for(struct visit *visit, struct tenant tenant) {
  struct lane *lane = visit->lane;
  lane->handoff.reuses_left = 0;
  if (coinstr_advance(lane, coinstr_clock_now(&lane->clock), tenant)) {
    visit->began_epoch = true;
    visit->times_locked--; // As slow as taking the lock.
  }
}

void coinstr_take_time(struct visit *visit) {
  const struct lane *lane = visit->lane;
  coinstr_take_time_for(visit,
                        (struct tenant){coinstr_current(lane), lane->shared.suspending_site});
}

bool coinstr_begin_timed_visit(struct visit *visit, struct lane *lane, enum coinstr_loss loss) {
  if (!coinstr_begin_visit(visit, lane)) {
    coinstr_count_loss(loss, 1);
    return false;
  }
  coinstr_take_time(visit);
  return true;
}

void coinstr_excuse_visit(struct visit *visit) {
  uint32_t times_locked = PEEK(coinstr_process.times_locked);
  if (visit->times_locked != times_locked)
    coinstr_advance_excused(visit->lane, coinstr_clock_now(&visit->lane->clock));
  visit->times_locked = times_locked;
}

void coinstr_end_visit(struct visit *visit) {
  if (visit->began_epoch)
    coinstr_judge_chain(visit->lane);
  coinstr_excuse_visit(visit);
  errno = visit->saved_errno;
  coinstr_leave(visit->lane);
}
