// Lets the runtime see a longjmp out of a running coroutine.
#ifndef COINSTR_LONG_JUMPS_H
#define COINSTR_LONG_JUMPS_H

#include "support/ir.h"

// Returns whether it changed the function.
bool instrument_long_jumps(const struct ir *ir, LLVMValueRef function);

#endif
