// The user's part of the table of fiber libraries: the file that COINSTR_FIBER_LIBRARIES names.
#ifndef COINSTR_FIBER_FILE_H
#define COINSTR_FIBER_FILE_H

#include <llvm-c/Core.h>

LLVM_C_EXTERN_C_BEGIN

// Its text, from malloc. That is empty if there is no file, or after a compile error.
char *fiber_file_read(LLVMContextRef context);

// Reports a compile error, at a line unless that is 0.
void fiber_file_refuse(LLVMContextRef context, unsigned line, const char *problem);

LLVM_C_EXTERN_C_END

#endif
