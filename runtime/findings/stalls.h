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

// For a resume outside all coroutines. It goes on with the chain if a parent handed over to the
// child that it awaits, or a child handed back.
HOT void coinstr_follow_chain(struct lane *lane, coroutine_record *resumed, bool is_transfer) {
  // A child that is past its initial suspension has waited for something, even if briefly.
  bool is_child = (is_transfer || (lane->last.how == COINSTR_EVENT_SUSPEND_AWAITS &&
                                   coinstr_site_of(resumed) == resumed->entry + 1)) &&
                  resumed->creator_id == lane->shared.last_suspended_id;
  bool is_parent = (is_transfer || lane->last.how == COINSTR_EVENT_FINISH) &&
                   resumed->id == lane->last.creator_id;
  if (is_parent && resumed->born_ns < lane->chain.oldest_born_ns) {
    lane->chain.oldest_born_ns = resumed->born_ns;
    lane->chain.oldest = resumed;
    lane->chain.oldest_id = resumed->id;
    lane->chain.oldest_site = coinstr_site_of(resumed);
  } else if (!is_parent && !is_child) {
    coinstr_begin_chain(lane);
  }
}

#endif
