// Works out which function a new fiber will run, to name it after that.
#ifndef COINSTR_FIBER_ENTRIES_H
#define COINSTR_FIBER_ENTRIES_H

#include "support/ignore.h"
#include "support/ir.h"

struct fiber_entries {
  const struct ir *ir;
  const struct coinstr_ignore_list *ignore_list;
  LLVMValueRef all; // The list of all candidates, once it has been needed.
};

// Whether a function is in Boost's or Asio's namespace.
bool is_boost_code(LLVMValueRef function);

// Whether it is in neither those nor the standard library's.
bool is_users(LLVMValueRef function);

// Whether the program takes the function's address, as it must to make it a fiber's entry.
bool is_entry_candidate(LLVMValueRef function);

// A fiber's descriptor, or a null pointer if the function is left out.
LLVMValueRef emit_entry_descriptor(const struct fiber_entries *entries, LLVMValueRef function);

// Inserts the may_create probe before a call. `entry` is the function pointer that the call is
// given, or leads to it. If it is NULL, the call's other arguments and its type are searched.
void announce_entry(struct fiber_entries *entries, LLVMValueRef call, LLVMValueRef entry);

#endif
