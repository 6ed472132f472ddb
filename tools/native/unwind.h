// Unwinds a stack of a running process from outside, without stopping it. The stack may change
// meanwhile, so confirm afterwards that the thread or fiber has not moved on.
#ifndef COINSTR_NATIVE_UNWIND_H
#define COINSTR_NATIVE_UNWIND_H

#include "native/symbols.h"

// Appends to `addresses` (of uint64_t), innermost first, each ready for symbols_append. `pc`
// follows a call or a system call, and `sp` is the stack pointer once that has returned. It names
// nothing, so it is quick.
void unwind_addresses(struct symbols *symbols, uint64_t pc, uint64_t sp, GArray *addresses);

// The same for a suspended fiber, whose words are a return address and the frame pointer there.
void unwind_fiber(struct symbols *symbols, uint64_t pc, uint64_t fp, GArray *addresses);

#endif
