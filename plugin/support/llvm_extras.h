// What LLVM's C API lacks. Strings are returned from malloc.
#ifndef COINSTR_LLVM_EXTRAS_H
#define COINSTR_LLVM_EXTRAS_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

// Like calloc, but ends the compilation if there is no memory.
void *coinstr_allocate(size_t count, size_t size);

uint64_t coinstr_hash(uint64_t seed, const void *bytes, size_t size);

enum coinstr_name_part {
  COINSTR_NAME_SIGNATURE, // a::b::f<int>(int) const
  COINSTR_NAME_QUALIFIED, // a::b::f<int>
  COINSTR_NAME_SCOPE,     // a::b
};

// A symbol that is no mangled function comes back as it is, with an empty scope.
char *coinstr_demangle(const char *symbol, enum coinstr_name_part part);

// The normalised source path of an instruction or function, or NULL without debug info.
char *coinstr_source_path(LLVMValueRef value);

void coinstr_warn(LLVMValueRef function, const char *message);

// Gives an edge a block of its own, also where it leads to a landing pad.
LLVMBasicBlockRef coinstr_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);

// Where a switch goes for `value`.
LLVMBasicBlockRef coinstr_switch_target(LLVMValueRef dispatch, uint64_t value);

struct coinstr_edge {
  LLVMBasicBlockRef from;
  LLVMBasicBlockRef to;
};

// Edges, from malloc, of which every cycle in the function has at least one.
struct coinstr_edge *coinstr_back_edges(LLVMValueRef function, size_t *count);

// Whether a call is to an intrinsic that takes a few cycles at most.
bool coinstr_is_instant_intrinsic(LLVMValueRef call);

// Whether a call is sure to run this very body, which neither linker nor loader can replace.
bool coinstr_has_final_body(LLVMValueRef function);

// Whether an instruction is atomic or volatile.
bool coinstr_synchronises(LLVMValueRef instruction);

// Whether an instruction might raise a signal, as by a bad pointer or a division.
bool coinstr_may_fault(LLVMValueRef instruction);

bool coinstr_targets_aarch64(LLVMModuleRef module);

// Erases a value if it is an instruction with no use and no effect, and then its operands likewise.
void coinstr_erase_if_unused(LLVMValueRef value);

// Makes a parameter read-only, and one that the function keeps no copy of.
void coinstr_mark_uncaptured(LLVMValueRef function, unsigned parameter);

// The local variable that an address points into, or NULL.
LLVMValueRef coinstr_local_under(LLVMValueRef address);

// Whether a value may be an address within what `pointer` points at.
bool coinstr_may_be_based_on(LLVMValueRef value, LLVMValueRef pointer);

// Whether the function may store a local variable's address, or let anyone else keep it.
bool coinstr_may_be_captured(LLVMValueRef local);

// Whether an instruction may write, throw or not return.
bool coinstr_has_effects(LLVMValueRef instruction);

// Whether some path may lead from one instruction to the other.
bool coinstr_may_reach(LLVMValueRef from, LLVMValueRef to);

// Returns false if the call stays.
bool coinstr_inline(LLVMValueRef call);

LLVM_C_EXTERN_C_END

#endif
