#include "support/ir.h"

#include "abi/probes.h"
#include "support/llvm_extras.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

enum { MAX_ARGUMENTS = 8 };

struct ir ir_open(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  return (struct ir){.module = module,
                     .context = context,
                     .builder = LLVMCreateBuilderInContext(context),
                     .i32 = LLVMInt32TypeInContext(context),
                     .i64 = LLVMInt64TypeInContext(context),
                     .pointer = LLVMPointerTypeInContext(context, 0)};
}

void ir_close(struct ir *ir) {
  LLVMDisposeBuilder(ir->builder);
}

static LLVMValueRef first_in(LLVMBasicBlockRef block) {
  return block ? LLVMGetFirstInstruction(block) : NULL;
}

LLVMValueRef ir_first_instruction(LLVMValueRef function) {
  return first_in(LLVMGetFirstBasicBlock(function));
}

LLVMValueRef ir_next_instruction(LLVMValueRef instruction) {
  LLVMValueRef next = LLVMGetNextInstruction(instruction);
  return next ? next : first_in(LLVMGetNextBasicBlock(LLVMGetInstructionParent(instruction)));
}

LLVMValueRef ir_function_of(LLVMValueRef instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

const char *ir_name(LLVMValueRef value) {
  size_t size = 0;
  return LLVMGetValueName2(value, &size);
}

bool ir_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

LLVMValueRef ir_callee(LLVMValueRef instruction) {
  if (!LLVMIsACallInst(instruction) && !LLVMIsAInvokeInst(instruction))
    return NULL;
  return LLVMIsAFunction(LLVMGetCalledValue(instruction));
}

const char *ir_callee_name(LLVMValueRef instruction) {
  LLVMValueRef callee = ir_callee(instruction);
  return callee ? ir_name(callee) : "";
}

bool ir_calls(LLVMValueRef instruction, const char *name) {
  return strcmp(ir_callee_name(instruction), name) == 0;
}

const char *ir_probe_name(LLVMValueRef instruction) {
  const char *name = ir_callee_name(instruction);
  return ir_starts_with(name, COINSTR_PROBE_PREFIX) ? name + strlen(COINSTR_PROBE_PREFIX) : "";
}

bool ir_is_probe(LLVMValueRef instruction, const char *const *names) {
  const char *name = ir_probe_name(instruction);
  while (*name && *names && strcmp(name, *names) != 0)
    names++;
  return *name && *names;
}

bool ir_may_take_time(LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  return (opcode == LLVMCall || opcode == LLVMInvoke || opcode == LLVMCallBr) &&
         !coinstr_is_instant_intrinsic(instruction);
}

LLVMValueRef ir_i32(const struct ir *ir, uint32_t value) {
  return LLVMConstInt(ir->i32, value, false);
}

LLVMValueRef ir_i64(const struct ir *ir, uint64_t value) {
  return LLVMConstInt(ir->i64, value, false);
}

void ir_build_before(const struct ir *ir, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(ir->builder, instruction);
  LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(instruction));
}

void ir_build_on_edge(const struct ir *ir, LLVMValueRef branch, LLVMBasicBlockRef target) {
  LLVMBasicBlockRef edge = coinstr_split_edge(LLVMGetInstructionParent(branch), target);
  LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(edge));
  LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(branch));
}

void ir_build_after(const struct ir *ir, LLVMValueRef call) {
  if (LLVMIsAInvokeInst(call)) {
    ir_build_on_edge(ir, call, LLVMGetNormalDest(call));
    return;
  }
  LLVMPositionBuilderBefore(ir->builder, LLVMGetNextInstruction(call));
  LLVMSetCurrentDebugLocation2(ir->builder, LLVMInstructionGetDebugLoc(call));
}

LLVMValueRef ir_peek(const struct ir *ir, LLVMTypeRef type, LLVMValueRef address) {
  LLVMValueRef load = LLVMBuildLoad2(ir->builder, type, address, "");
  LLVMSetMetadata(load, LLVMGetMDKindIDInContext(ir->context, "nosanitize", strlen("nosanitize")),
                  LLVMMetadataAsValue(ir->context, LLVMMDNodeInContext2(ir->context, NULL, 0)));
  return load;
}

LLVMValueRef ir_peek_at(const struct ir *ir, LLVMTypeRef type, LLVMValueRef address,
                        LLVMValueRef offset) {
  LLVMTypeRef byte = LLVMInt8TypeInContext(ir->context);
  return ir_peek(ir, type, LLVMBuildGEP2(ir->builder, byte, address, &offset, 1, ""));
}

static void add_attribute(const struct ir *ir, LLVMValueRef function, const char *name) {
  unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(ir->context, kind, 0));
}

LLVMValueRef ir_call(const struct ir *ir, const char *name, LLVMTypeRef result,
                     LLVMValueRef *arguments, unsigned count) {
  LLVMTypeRef parameters[MAX_ARGUMENTS];
  for (unsigned i = 0; i < count; i++)
    parameters[i] = LLVMTypeOf(arguments[i]);
  LLVMTypeRef type = LLVMFunctionType(result ? result : LLVMVoidTypeInContext(ir->context),
                                      parameters, count, false);
  LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
  if (!function)
    function = LLVMAddFunction(ir->module, name, type);
  return LLVMBuildCall2(ir->builder, type, function, arguments, count, "");
}

LLVMValueRef ir_call_probe(const struct ir *ir, const char *name, LLVMTypeRef result,
                           LLVMValueRef *arguments, unsigned count) {
  char symbol[64];
  (void)snprintf(symbol, sizeof symbol, COINSTR_PROBE_PREFIX "%s", name);
  LLVMValueRef made = ir_call(ir, symbol, result, arguments, count);
  LLVMValueRef probe = ir_callee(made);
  add_attribute(ir, probe, "nounwind");
  add_attribute(ir, probe, "willreturn");
  add_attribute(ir, probe, "nonlazybind");
  // Two calls merged into one could no longer be fused with their neighbours.
  add_attribute(ir, probe, "nomerge");
  // A ramp that is no longer inlined would lose its heap elision.
  LLVMAddTargetDependentFunctionAttr(probe, "call-inline-cost", "0");
  return made;
}

void ir_only_notes(LLVMValueRef call, unsigned first_argument, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    coinstr_mark_uncaptured(ir_callee(call), first_argument + i);
}

bool ir_claim(const struct ir *ir, LLVMValueRef function, const char *pass) {
  unsigned size = (unsigned)strlen(pass);
  if (LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, pass, size))
    return false;
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateStringAttribute(ir->context, pass, size, "", 0));
  return true;
}
