// Finds stalls and blocking calls, at no cost to a short slice.
//
// A lane's time is cut into epochs much shorter than either threshold. The first probe past an
// epoch's end takes its slow path and asks the kernel how the time went. So any long gap between
// two probes is measured from a fresh baseline, and charged to whoever had the thread.
#ifndef COINSTR_STALLS_H
#define COINSTR_STALLS_H

#include "probes/coroutine.h"

// Begins the first epoch of a thread that has just moved into the lane.
void coinstr_watch_thread(struct lane *lane);

// Who had the thread since the last probe.
struct tenant {
  const coroutine_record *running;
  uint32_t suspending_site; // If not 0, that site's await_suspend did, within `running`'s slice.
};

// Moves the lane's time on to `now_ns`. Returns whether that began an epoch.
bool coinstr_advance(struct lane *lane, uint64_t now_ns, struct tenant tenant);

// The same, for time that the runtime itself took, and that is nobody's fault.
void coinstr_advance_excused(struct lane *lane, uint64_t now_ns);

// For the innermost slice, which is about to end at `site` after long_slice_ns or more.
void coinstr_judge_slice(struct lane *lane, const coroutine_record *coroutine, uint32_t site);

// For a probe that began an epoch, once it has made its change.
void coinstr_judge_chain(struct lane *lane);

HOT void coinstr_begin_chain(struct lane *lane) {
  lane->chain.start_ns = lane->shared.now_ns;
  lane->chain.oldest_born_ns = UINT64_MAX;
}

// Whether the coroutine that last suspended awaits this one, and has handed over to it.
HOT bool coinstr_is_handed_down(const struct lane *lane, const coroutine_record *resumed,
                                bool is_transfer) {
  // A child that is past its initial suspension has waited for something, even if briefly.
  if (!is_transfer)
    return lane->last.how == COINSTR_EVENT_SUSPEND_AWAITS && coinstr_is_unstarted(resumed) &&
           resumed->creator_id == lane->shared.last_suspended_id;
  return resumed->creator_id == lane->shared.last_suspended_id ||
         (lane->last.record && coinstr_is_unstarted(resumed) &&
          coinstr_points_at(PEEK(lane->last.record->awaited[0]), resumed));
}

// Whether the coroutine that last left is a child of this one, and has handed back to it.
HOT bool coinstr_is_handed_up(const struct lane *lane, const coroutine_record *resumed,
                              bool is_transfer) {
  bool has_finished = lane->last.how == COINSTR_EVENT_FINISH;
  if (is_transfer)
    return resumed->id == lane->last.creator_id ||
           (has_finished && coinstr_points_at(resumed->awaited[0], lane->last.record));
  // A library that starts a child directly, but not its parent, has sent that through a queue.
  // Asio hands over both ways from a loop of its own.
  return has_finished && resumed->id == lane->last.creator_id &&
         (lane->shared.suspending_site || !lane->chain.starts_directly);
}

// For a resume outside all coroutines. A hand-over goes on with the chain; all else begins one.
HOT void coinstr_follow_chain(struct lane *lane, coroutine_record *resumed, bool is_transfer) {
  bool is_parent = coinstr_is_handed_up(lane, resumed, is_transfer);
  if (is_parent && resumed->born_ns < lane->chain.oldest_born_ns) {
    lane->chain.oldest_born_ns = resumed->born_ns;
    lane->chain.oldest = resumed;
    lane->chain.oldest_id = resumed->id;
    lane->chain.oldest_site = coinstr_site_of(resumed);
  }
  if (is_parent)
    return;
  if (coinstr_is_handed_down(lane, resumed, is_transfer))
    lane->chain.starts_directly = is_transfer || lane->shared.suspending_site;
  else
    coinstr_begin_chain(lane);
}

#endif
