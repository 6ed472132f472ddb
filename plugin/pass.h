// The passes that registration.cpp schedules. Each returns whether it changed anything.
#ifndef COINSTR_PASS_H
#define COINSTR_PASS_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

// Inserts the probes. It must run before coroutines are lowered.
bool coinstr_instrument(LLVMModuleRef module);

// Lets the optimiser treat a function's elided frames as it would without probes. Optional.
bool coinstr_free_local_frames(LLVMValueRef function);

// Makes probes cheaper once inlining and splitting have put them side by side. Optional.
bool coinstr_share_readings(LLVMModuleRef module);

// Counts the hits of -fsanitize-coverage=trace-pc-guard. It must run after SanitizerCoverage.
bool coinstr_probe_guards(LLVMModuleRef module);

LLVM_C_EXTERN_C_END

#endif
