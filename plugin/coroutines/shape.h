// Finds the parts of a coroutine as Clang emits it, and changes nothing.
#ifndef COINSTR_SHAPE_H
#define COINSTR_SHAPE_H

#include "abi/probes.h"
#include "support/ir.h"

struct suspension {
  enum coinstr_site_kind kind;
  LLVMValueRef save;          // llvm.coro.save
  LLVMValueRef await_suspend; // llvm.coro.await.suspend.*
  LLVMValueRef wrapper;       // The function in which Clang calls the awaiter's await_suspend.
  LLVMValueRef decision;      // The branch on its result, if that is a bool.
  LLVMValueRef suspend;       // llvm.coro.suspend
  LLVMValueRef dispatch;      // The switch on its result.
  LLVMBasicBlockRef resumed;
};

struct shape {
  LLVMValueRef begin;
  uint32_t promise_offset;
  struct suspension *suspensions; // From malloc. The final one, if reachable, is last.
  unsigned count;
};

bool is_coroutine(LLVMValueRef function);

// Returns NULL, or what it does not understand.
const char *find_shape(LLVMValueRef function, struct shape *shape);

bool transfers(const struct suspension *suspension);

#endif
