#include "coroutines/fuse_probes.h"

#include "abi/probes.h"
#include "support/llvm_extras.h"

enum { ORDINAL_ARGUMENT = 2, MAX_ARGUMENTS = 6, MAX_DISTANCE = 64 };

// The last instruction before `end` that is more than plain computation, or NULL if its block has
// none. A slice must also be unable to fault, since a crash has to find the coroutine running.
static LLVMValueRef obstacle_before(LLVMValueRef end, bool minds_faults) {
  LLVMValueRef at = LLVMGetPreviousInstruction(end);
  for (unsigned i = 0; at && i < MAX_DISTANCE; i++, at = LLVMGetPreviousInstruction(at))
    if (ir_may_take_time(at) || coinstr_synchronises(at) || (minds_faults && coinstr_may_fault(at)))
      break;
  return at;
}

// Puts the probe `name` in the place of `old`, with the arguments of `model` and then any `extra`.
static LLVMValueRef replace(const struct ir *ir, LLVMValueRef old, const char *name,
                            LLVMValueRef model, LLVMValueRef extra) {
  LLVMValueRef arguments[MAX_ARGUMENTS];
  unsigned count = LLVMGetNumArgOperands(model);
  for (unsigned i = 0; i < count; i++)
    arguments[i] = LLVMGetOperand(model, i);
  if (extra)
    arguments[count++] = extra;
  ir_build_before(ir, old);
  LLVMValueRef made = ir_call_probe(ir, name, LLVMTypeOf(old), arguments, count);
  if (LLVMGetFirstUse(old))
    LLVMReplaceAllUsesWith(old, made);
  LLVMInstructionEraseFromParent(old);
  return made;
}

// If await_suspend came down to plain loads and stores, it cannot have given the frame to anyone,
// so the suspension's probe can wait until after it. Returns the probe that now stands there.
static LLVMValueRef fuse_parking(const struct ir *ir, LLVMValueRef parked) {
  LLVMValueRef leaving = obstacle_before(parked, false);
  if (!leaving || !IR_IS_PROBE(leaving, "suspend", "finish"))
    return parked;
  LLVMValueRef target = LLVMGetOperand(parked, LLVMGetNumArgOperands(parked) - 1);
  LLVMValueRef fused =
      replace(ir, parked, IR_IS_PROBE(leaving, "finish") ? "finish_parked" : "suspend_parked",
              leaving, target);
  LLVMInstructionEraseFromParent(leaving);
  return fused;
}

// Most of a generator's suspensions have no pointers and no target, and so need fewer registers.
static LLVMValueRef drop_null_arguments(const struct ir *ir, LLVMValueRef leaving) {
  for (unsigned i = ORDINAL_ARGUMENT + 1; i < LLVMGetNumArgOperands(leaving); i++)
    if (!LLVMIsNull(LLVMGetOperand(leaving, i)))
      return leaving;
  LLVMValueRef arguments[] = {LLVMGetOperand(leaving, 0), LLVMGetOperand(leaving, 1),
                              LLVMGetOperand(leaving, ORDINAL_ARGUMENT)};
  ir_build_before(ir, leaving);
  LLVMValueRef made = ir_call_probe(ir, "yield", NULL, arguments, COUNT_OF(arguments));
  LLVMInstructionEraseFromParent(leaving);
  return made;
}

// The resume probe that leads straight to `branch`, or NULL.
static LLVMValueRef resume_before(LLVMValueRef branch) {
  LLVMValueRef obstacle = LLVMIsAInstruction(branch) && LLVMGetNumSuccessors(branch) == 1
                              ? obstacle_before(branch, true)
                              : NULL;
  return obstacle && IR_IS_PROBE(obstacle, "resume") ? obstacle : NULL;
}

// A generator's one suspension is reached from several resumes. Removes them, if every path has
// one.
static bool remove_resumes_into(LLVMBasicBlockRef block) {
  LLVMValueRef target = LLVMBasicBlockAsValue(block);
  FOR_EACH_USE(use, target) {
    if (!resume_before(LLVMGetUser(use)))
      return false;
  }
  FOR_EACH_USE(use, target) {
    LLVMInstructionEraseFromParent(resume_before(LLVMGetUser(use)));
  }
  return LLVMGetFirstUse(target);
}

// Only the running coroutine can leave, so a resume just before is its own.
static void fuse_slice(const struct ir *ir, LLVMValueRef leaving) {
  LLVMValueRef entering = obstacle_before(leaving, true);
  bool is_resumed = entering ? IR_IS_PROBE(entering, "resume")
                             : remove_resumes_into(LLVMGetInstructionParent(leaving));
  if (is_resumed) {
    const char *name = IR_IS_PROBE(leaving, "finish_parked") ? "resume_finish" : "resume_suspend";
    replace(ir, leaving, IR_IS_PROBE(leaving, "yield") ? "resume_yield" : name, leaving, NULL);
    if (entering)
      LLVMInstructionEraseFromParent(entering);
  } else if (entering && IR_IS_PROBE(entering, "create") && IR_IS_PROBE(leaving, "yield") &&
             LLVMGetOperand(leaving, ORDINAL_ARGUMENT) == ir_i32(ir, 1)) {
    LLVMInstructionEraseFromParent(leaving);
    replace(ir, entering, "create_suspend", entering, NULL);
  }
}

bool fuse_probes(const struct ir *ir, LLVMValueRef function) {
  bool has_probes = false;
  LLVMValueRef next = NULL;
  for (LLVMValueRef at = ir_first_instruction(function); at; at = next) {
    next = ir_next_instruction(at);
    if (!*ir_probe_name(at))
      continue;
    has_probes = true;
    if (IR_IS_PROBE(at, "parked"))
      at = fuse_parking(ir, at);
    if (IR_IS_PROBE(at, "suspend_parked"))
      at = drop_null_arguments(ir, at);
    if (IR_IS_PROBE(at, "suspend_parked", "yield", "finish_parked"))
      fuse_slice(ir, at);
  }
  return has_probes;
}
