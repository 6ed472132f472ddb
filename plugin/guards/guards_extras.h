// What the guard pass needs that LLVM's C API lacks.
#ifndef COINSTR_GUARDS_EXTRAS_H
#define COINSTR_GUARDS_EXTRAS_H

#include <llvm-c/Core.h>

LLVM_C_EXTERN_C_BEGIN

// The innermost of a location and the calls that it was inlined at whose function has a full name,
// which -gline-tables-only leaves out. NULL for NULL.
LLVMMetadataRef coinstr_nameable_location(LLVMMetadataRef location);

// The symbol of the function in whose source a location lies. It lasts as long as the context.
const char *coinstr_location_symbol(LLVMMetadataRef location, size_t *size);

LLVMValueRef coinstr_find_function(LLVMModuleRef module, const char *name, size_t size);

// The first instruction of a block that a call may go before.
LLVMValueRef coinstr_block_start(LLVMBasicBlockRef block);

// The linker keeps one copy of `function`, which has a comdat, and calls that once.
void coinstr_add_constructor(LLVMValueRef function, int priority);

// Keeps globals from the optimiser; and, if `from_linker`, from --gc-sections as well.
void coinstr_keep_globals(LLVMModuleRef module, LLVMValueRef *globals, size_t count,
                          LLVMBool from_linker);

LLVM_C_EXTERN_C_END

#endif
