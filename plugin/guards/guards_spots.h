// Collects the spots of one function, and emits them as a coinstr_code_descriptor.
#ifndef COINSTR_GUARDS_SPOTS_H
#define COINSTR_GUARDS_SPOTS_H

#include "abi/guard_probes.h"
#include "support/ir.h"

#define WRAPPER_SUFFIX ".__await_suspend_wrapper__"

struct spot_text {
  const void *source; // What it was made from.
  char *text;
};

struct spots {
  LLVMValueRef function;
  LLVMValueRef descriptor; // It has no content until spots_emit.
  struct coinstr_spot_descriptor *items;
  unsigned count;
  struct spot_text *texts;
  unsigned text_count;
  LLVMValueRef scratch; // An instruction in no block.
};

struct spots spots_open(const struct ir *ir, LLVMValueRef function, LLVMValueRef any_instruction);

// A spot with no flags yet, in the function's own symbol. `location` may be NULL.
struct coinstr_spot_descriptor spots_locate(struct spots *spots, LLVMMetadataRef location);

// The position of the function's symbol with `suffix`, which must be a literal.
uint32_t spots_symbol(struct spots *spots, const char *suffix);

// Gives the spot's position.
unsigned spots_add(struct spots *spots, struct coinstr_spot_descriptor spot);

// Frees the spots as well. `owner` is a coroutine's descriptor, or NULL.
void spots_emit(const struct ir *ir, struct spots *spots, LLVMValueRef owner);

// Where the ".resume" or the like begins in the symbol of a coroutine's part, or NULL.
const char *part_suffix(const char *symbol);

// A private global, kept or dropped with `function` unless that is NULL.
LLVMValueRef add_private_global(const struct ir *ir, LLVMValueRef function, LLVMTypeRef type,
                                const char *name);

#endif
