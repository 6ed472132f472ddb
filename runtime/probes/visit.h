// What every slow path does before and after its own work.
#ifndef COINSTR_VISIT_H
#define COINSTR_VISIT_H

#include "findings/stalls.h"

struct visit {
  struct lane *lane;
  int saved_errno;
  uint32_t times_locked;
  bool began_epoch;
};

// `lane` is the result of coinstr_enter. Returns false if the thread can have none just now.
bool coinstr_begin_visit(struct visit *visit, struct lane *lane);

// Reads the clock. The time since the last probe goes to the await_suspend that is running, if
// any, or else to the current coroutine.
void coinstr_take_time(struct visit *visit);
void coinstr_take_time_for(struct visit *visit, struct tenant tenant);

// Begins a visit and takes its time, or counts one `loss` and returns false.
bool coinstr_begin_timed_visit(struct visit *visit, struct lane *lane, enum coinstr_loss loss);

// Reads it again if the visit may have been slow, so that the program is not blamed.
void coinstr_excuse_visit(struct visit *visit);

// Restores errno and leaves the lane.
void coinstr_end_visit(struct visit *visit);

#endif
