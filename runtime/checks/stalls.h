// Finds stalls and blocking calls, at no cost to a short slice.
//
// Epochs are much shorter than either threshold, and at the end of each the kernel is asked how the
// time went. So any long gap between two probes is measured from a fresh baseline, and charged to
// whoever had the thread. The core calls this through core/hooks.h.
#ifndef COINSTR_STALLS_H
#define COINSTR_STALLS_H

#include "core/thread_state.h"

// For a new thread, before its clock starts: it chooses the length of the epochs.
void coinstr_start_stall_check(struct thread_state *thread);

#endif
