// Puts probes around the calls that take and release locks.
#ifndef COINSTR_PLUGIN_LOCKS_H
#define COINSTR_PLUGIN_LOCKS_H

#include "support/ir.h"

bool instrument_locks(const struct ir *ir, LLVMValueRef function);

#endif
