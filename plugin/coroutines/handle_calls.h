// Puts a probe before each call that resumes or destroys a coroutine.
#ifndef COINSTR_HANDLE_CALLS_H
#define COINSTR_HANDLE_CALLS_H

#include "support/ir.h"

// Returns whether it changed the function.
bool instrument_handle_calls(const struct ir *ir, LLVMValueRef function);

#endif
