// Keeps probes from making frames and stacks larger.
//
// A frame that is elided becomes a local variable, which the optimiser then takes apart or drops.
// It cannot while a probe is given the address, or while a probe reads the frame late.
#include "abi/probes.h"
#include "coroutines/shape.h"
#include "pass.h"
#include "support/llvm_extras.h"

#include <stdlib.h>
#include <string.h>

// An address that the program keeps nowhere can be in no awaiter or handle, so it tells us nothing.
static bool hide_local_addresses(const struct ir *ir, LLVMValueRef probe) {
  bool takes_frame = IR_IS_PROBE(probe, "create", "call_resume", "call_destroy");
  bool changed = false;
  for (unsigned i = 0; i < LLVMGetNumArgOperands(probe); i++) {
    LLVMValueRef address = LLVMGetOperand(probe, i);
    LLVMValueRef local = LLVMTypeOf(address) == ir->pointer ? coinstr_local_under(address) : NULL;
    if (!local || coinstr_may_be_captured(local))
      continue;
    LLVMSetOperand(probe, i,
                   LLVMConstIntToPtr(ir_i64(ir, takes_frame ? COINSTR_NO_FRAME : 0), ir->pointer));
    coinstr_erase_if_unused(address);
    changed = true;
  }
  return changed;
}

// Whether an instruction uses a pointer, or one of its fields.
static bool uses_pointer(LLVMValueRef instruction, LLVMValueRef pointer) {
  for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
    if (coinstr_may_be_based_on(LLVMGetOperand(instruction, i), pointer))
      return true;
  return false;
}

struct uses {
  LLVMValueRef *instructions; // From malloc.
  size_t count;
};

static struct uses find_uses(LLVMValueRef function, LLVMValueRef pointer) {
  size_t capacity = 0;
  FOR_EACH_INSTRUCTION(instruction, function) {
    capacity++;
  }
  struct uses uses = {(LLVMValueRef *)coinstr_allocate(capacity, sizeof(LLVMValueRef)), 0};
  FOR_EACH_INSTRUCTION(instruction, function) {
    if (uses_pointer(instruction, pointer))
      uses.instructions[uses.count++] = instruction;
  }
  return uses;
}

// NULL unless the address lies a constant number of bytes into the frame.
static LLVMValueRef offset_in(const struct ir *ir, LLVMValueRef frame, LLVMValueRef address) {
  if (address == frame)
    return ir_i64(ir, 0);
  bool is_field = LLVMIsAGetElementPtrInst(address) && LLVMGetOperand(address, 0) == frame &&
                  LLVMGetGEPSourceElementType(address) == LLVMInt8TypeInContext(ir->context);
  return is_field ? LLVMIsAConstantInt(LLVMGetOperand(address, 1)) : NULL;
}

// Whether this is a coroutine's .cleanup that only reads fields for probes. Untraced, it would be
// empty, and the call would be dropped.
static bool only_probes(const struct ir *ir, LLVMValueRef callee) {
  const char *suffix = callee ? strrchr(ir_name(callee), '.') : NULL;
  if (!suffix || strcmp(suffix, ".cleanup") != 0 || LLVMIsDeclaration(callee) ||
      LLVMCountParams(callee) != 1)
    return false;
  LLVMValueRef frame = LLVMGetParam(callee, 0);
  FOR_EACH_INSTRUCTION(instruction, callee) {
    if (coinstr_has_effects(instruction) && !*ir_probe_name(instruction))
      return false;
    LLVMValueRef address =
        LLVMIsALoadInst(instruction) ? LLVMGetOperand(instruction, 0) : instruction;
    if (uses_pointer(instruction, frame) && !offset_in(ir, frame, address))
      return false;
  }
  return true;
}

static bool is_cleanup_of(const struct ir *ir, LLVMValueRef instruction, LLVMValueRef frame) {
  return LLVMIsACallInst(instruction) && LLVMGetNumArgOperands(instruction) == 1 &&
         LLVMGetOperand(instruction, 0) == frame && only_probes(ir, ir_callee(instruction));
}

// Whether the program's own uses lie on both sides of a suspension.
static bool outlives_suspension(const struct ir *ir, LLVMValueRef function, LLVMValueRef frame,
                                struct uses uses) {
  FOR_EACH_INSTRUCTION(suspend, function) {
    bool is_used_before = false, is_used_after = false;
    for (size_t i = 0; i < uses.count && ir_calls(suspend, "llvm.coro.suspend"); i++) {
      if (is_cleanup_of(ir, uses.instructions[i], frame))
        continue;
      is_used_before = is_used_before || coinstr_may_reach(uses.instructions[i], suspend);
      is_used_after = is_used_after || coinstr_may_reach(suspend, uses.instructions[i]);
    }
    if (is_used_before && is_used_after)
      return true;
  }
  return false;
}

static void build_copy(const struct ir *ir, LLVMValueRef frame, LLVMValueRef offset,
                       LLVMValueRef copy) {
  LLVMBuildStore(ir->builder, ir_peek_at(ir, LLVMGetAllocatedType(copy), frame, offset), copy);
}

// A variable that follows a field: it is brought up to date after each use that may write.
static LLVMValueRef copy_field(const struct ir *ir, LLVMValueRef frame, LLVMValueRef offset,
                               LLVMTypeRef type, struct uses uses) {
  ir_build_before(ir, frame);
  LLVMValueRef copy = LLVMBuildAlloca(ir->builder, type, "coinstr.field");
  for (size_t i = 0; i < uses.count; i++) {
    LLVMValueRef use = uses.instructions[i];
    if (!use || !coinstr_has_effects(use))
      continue;
    ir_build_after(ir, use);
    build_copy(ir, frame, offset, copy);
    if (LLVMIsAInvokeInst(use)) {
      ir_build_on_edge(ir, use, LLVMGetUnwindDest(use));
      build_copy(ir, frame, offset, copy);
    }
  }
  return copy;
}

static bool is_among(struct uses uses, LLVMValueRef instruction) {
  for (size_t i = 0; i < uses.count; i++)
    if (uses.instructions[i] == instruction)
      return true;
  return false;
}

// The offset that an instruction loads from, if it is a load that inlining has added.
static LLVMValueRef added_load_offset(const struct ir *ir, LLVMValueRef frame,
                                      LLVMValueRef instruction, struct uses before) {
  return LLVMIsALoadInst(instruction) && !is_among(before, instruction)
             ? offset_in(ir, frame, LLVMGetOperand(instruction, 0))
             : NULL;
}

// Inlines the cleanups, and has them read copies of the few fields that they need.
static void detach_cleanups(const struct ir *ir, LLVMValueRef function, LLVMValueRef frame,
                            struct uses own) {
  for (size_t i = 0; i < own.count; i++)
    if (is_cleanup_of(ir, own.instructions[i], frame) && coinstr_inline(own.instructions[i]))
      own.instructions[i] = NULL;
  struct uses all = find_uses(function, frame);
  // Only loads are looked at from here on, since the instructions for their addresses are erased.
  for (size_t i = 0; i < all.count; i++)
    all.instructions[i] = LLVMIsALoadInst(all.instructions[i]);
  for (size_t i = 0; i < all.count; i++) {
    LLVMValueRef offset = added_load_offset(ir, frame, all.instructions[i], own);
    if (!offset)
      continue;
    LLVMTypeRef type = LLVMTypeOf(all.instructions[i]);
    LLVMValueRef copy = copy_field(ir, frame, offset, type, own);
    for (size_t j = i; j < all.count; j++) {
      LLVMValueRef load = all.instructions[j];
      if (added_load_offset(ir, frame, load, own) != offset || LLVMTypeOf(load) != type)
        continue;
      LLVMValueRef field = LLVMGetOperand(load, 0);
      LLVMSetOperand(load, 0, copy);
      coinstr_erase_if_unused(field);
    }
  }
  free((void *)all.instructions);
}

// In a coroutine, a local frame that is used on both sides of a suspension moves into the
// coroutine's own frame, whole. A cleanup that exists only for its probes must not be the cause.
static bool keep_on_stack(const struct ir *ir, LLVMValueRef function, LLVMValueRef frame) {
  bool has_cleanup = false;
  FOR_EACH_USE(use, frame) {
    has_cleanup |= is_cleanup_of(ir, LLVMGetUser(use), frame);
  }
  if (!has_cleanup || coinstr_may_be_captured(frame))
    return false;
  struct uses uses = find_uses(function, frame);
  bool can_stay = !outlives_suspension(ir, function, frame, uses);
  if (can_stay)
    detach_cleanups(ir, function, frame, uses);
  free((void *)uses.instructions);
  return can_stay;
}

bool coinstr_free_local_frames(LLVMValueRef function) {
  struct ir ir = ir_open(LLVMGetGlobalParent(function));
  bool changed = false;
  FOR_EACH_INSTRUCTION(instruction, function) {
    if (IR_IS_PROBE(instruction, "create", "suspend", "parked", "call_resume", "call_destroy"))
      changed |= hide_local_addresses(&ir, instruction);
  }
  for (LLVMValueRef local = is_coroutine(function) ? ir_first_instruction(function) : NULL; local;
       local = LLVMGetNextInstruction(local))
    if (LLVMIsAAllocaInst(local))
      changed |= keep_on_stack(&ir, function, local);
  ir_close(&ir);
  return changed;
}
