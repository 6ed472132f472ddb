// Inserts the probes for stackful coroutines.
#ifndef COINSTR_FIBERS_H
#define COINSTR_FIBERS_H

#include "support/ignore_list.h"
#include "support/ir.h"

bool instrument_fibers(const struct ir *ir, const struct coinstr_ignore_list *ignore_list);

#endif
