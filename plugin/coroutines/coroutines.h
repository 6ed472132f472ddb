// Puts probes into a coroutine's body. docs/architecture.md gives the reason for each place.
#ifndef COINSTR_COROUTINES_H
#define COINSTR_COROUTINES_H

#include "support/ir.h"

// Returns whether it changed the function. It warns of a shape that it does not know.
bool instrument_coroutine(const struct ir *ir, LLVMValueRef function);

#endif
