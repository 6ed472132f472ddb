// Small ways to look at IR, and to call the runtime from it.
#ifndef COINSTR_IR_H
#define COINSTR_IR_H

#include <llvm-c/Core.h>
#include <stdbool.h>
#include <stddef.h>

#define FOR_EACH_FUNCTION(function, module)                                                        \
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;                             \
       function = LLVMGetNextFunction(function))

#define FOR_EACH_INSTRUCTION(instruction, function)                                                \
  for (LLVMValueRef instruction = ir_first_instruction(function); instruction;                     \
       instruction = ir_next_instruction(instruction))

#define FOR_EACH_USE(use, value)                                                                   \
  for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// What every part of a pass needs of its module.
struct ir {
  LLVMModuleRef module;
  LLVMContextRef context;
  LLVMBuilderRef builder;
  LLVMTypeRef i32;
  LLVMTypeRef i64;
  LLVMTypeRef pointer;
};

struct ir ir_open(LLVMModuleRef module);
void ir_close(struct ir *ir);

LLVMValueRef ir_first_instruction(LLVMValueRef function);
LLVMValueRef ir_next_instruction(LLVMValueRef instruction);
LLVMValueRef ir_function_of(LLVMValueRef instruction);

const char *ir_name(LLVMValueRef value);
bool ir_starts_with(const char *text, const char *prefix);

// The function that a call or invoke names, else NULL or "".
LLVMValueRef ir_callee(LLVMValueRef instruction);
const char *ir_callee_name(LLVMValueRef instruction);
bool ir_calls(LLVMValueRef instruction, const char *name);

// A probe's name without its prefix, or "" for any other instruction.
const char *ir_probe_name(LLVMValueRef instruction);

#define IR_IS_PROBE(instruction, ...)                                                              \
  ir_is_probe(instruction, (const char *const[]){__VA_ARGS__, NULL})
bool ir_is_probe(LLVMValueRef instruction, const char *const *names);

// Any call but to the simplest intrinsics, and any inline assembly.
bool ir_may_take_time(LLVMValueRef instruction);

LLVMValueRef ir_i32(const struct ir *ir, uint32_t value);
LLVMValueRef ir_i64(const struct ir *ir, uint64_t value);

// Builds from now on before `instruction`, with its source location.
void ir_build_before(const struct ir *ir, LLVMValueRef instruction);

// Builds from now on in a new block between a branch and one of its targets.
void ir_build_on_edge(const struct ir *ir, LLVMValueRef branch, LLVMBasicBlockRef target);

// Builds from now on where a call or invoke has returned, with its source location.
void ir_build_after(const struct ir *ir, LLVMValueRef call);

// A load that is ours, not the program's: sanitizers pass over it.
LLVMValueRef ir_peek(const struct ir *ir, LLVMTypeRef type, LLVMValueRef address);
// The same, `offset` bytes further on.
LLVMValueRef ir_peek_at(const struct ir *ir, LLVMTypeRef type, LLVMValueRef address,
                        LLVMValueRef offset);

// Calls the probe `name`. `result` is NULL for void.
LLVMValueRef ir_call_probe(const struct ir *ir, const char *name, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count);

#define IR_CALL_PROBE(ir, name, result, ...)                                                       \
  ir_call_probe(ir, name, result, (LLVMValueRef[]){__VA_ARGS__},                                   \
                COUNT_OF(((LLVMValueRef[]){__VA_ARGS__})))

// Tells the optimiser that a probe neither writes through these arguments nor lets the program have
// them back. Otherwise every local that a probe is told of would count as escaped.
void ir_only_notes(LLVMValueRef call, unsigned first_argument, unsigned count);

// Calls any function, which it declares if need be.
LLVMValueRef ir_call(const struct ir *ir, const char *name, LLVMTypeRef result,
                     LLVMValueRef *arguments, unsigned count);

// Marks a function as done by `pass`, and returns whether it was not yet.
bool ir_claim(const struct ir *ir, LLVMValueRef function, const char *pass);

#endif
