// Emits the tables that describe functions and sites to the runtime.
#ifndef COINSTR_DESCRIPTORS_H
#define COINSTR_DESCRIPTORS_H

#include "abi/probes.h"
#include "support/ir.h"

// Names a coroutine's descriptor. The parts that it is split into inherit it.
#define DESCRIPTOR_ATTRIBUTE "coinstr-descriptor"

struct site {
  enum coinstr_site_kind kind;
  LLVMValueRef located; // The instruction or function whose source location it has.
  char *awaiter;
};

// A coinstr_descriptor for `function`.
LLVMValueRef emit_descriptor(const struct ir *ir, LLVMValueRef function, const struct site *sites,
                             unsigned count, uint32_t promise_offset);

// A constant string, shared within the module, or a null pointer for NULL.
LLVMValueRef emit_string(const struct ir *ir, const char *text);

#endif
