// Finds locks that are held across a suspension.
#ifndef COINSTR_LOCKS_H
#define COINSTR_LOCKS_H

#include "lane.h"

// For a lane with held locks, once the coroutine that last left it is really suspended at `site`.
void coinstr_check_locks(struct lane *lane, uint32_t site);

#endif
