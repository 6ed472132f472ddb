#include "coroutines/fuse_probes.h"

#include "probe_abi.h"
#include "support/llvm_extras.h"

enum { RECORD, ORDINAL, TARGET, FIRST_POINTER, SECOND_POINTER, MAX_ARGUMENTS = 6 };
enum { MAX_DISTANCE = 64 };

static LLVMValueRef operand(LLVMValueRef probe, unsigned which) {
  return LLVMGetOperand(probe, 1 + which); // After the reading.
}

// The last instruction before `end` that is more than plain computation, or NULL if its block has
// none. A slice must also be unable to fault, since a crash has to find the coroutine running.
static LLVMValueRef obstacle_before(LLVMValueRef end, bool minds_faults) {
  LLVMValueRef at = LLVMGetPreviousInstruction(end);
  for (unsigned i = 0; at && i < MAX_DISTANCE; i++, at = LLVMGetPreviousInstruction(at))
    if (ir_may_take_time(at) || coinstr_synchronises(at) || (minds_faults && coinstr_may_fault(at)))
      break;
  return at;
}

// Puts the probe `name`, with the arguments of `model`, in the place of `old`.
static LLVMValueRef replace(const struct ir *ir, LLVMValueRef old, const char *name,
                            LLVMValueRef model) {
  LLVMValueRef arguments[MAX_ARGUMENTS];
  unsigned count = LLVMGetNumArgOperands(model);
  for (unsigned i = 0; i < count; i++)
    arguments[i] = LLVMGetOperand(model, i);
  ir_build_before(ir, old);
  LLVMValueRef made = ir_call_probe(ir, name, LLVMTypeOf(old), arguments, count);
  if (LLVMGetFirstUse(old))
    LLVMReplaceAllUsesWith(old, made);
  LLVMInstructionEraseFromParent(old);
  return made;
}

static bool is_parked(const struct ir *ir, LLVMValueRef leaving) {
  return operand(leaving, TARGET) != ir_i64(ir, COINSTR_NOT_PARKED);
}

// If await_suspend came down to plain loads and stores, it cannot have given the frame to anyone,
// so the suspension's probe can wait until after it. Returns the probe that now stands there.
static LLVMValueRef fuse_parking(const struct ir *ir, LLVMValueRef parked) {
  LLVMValueRef leaving = obstacle_before(parked, false);
  if (!leaving || !IR_IS_PROBE(leaving, "suspend", "finish") || is_parked(ir, leaving))
    return parked;
  LLVMSetOperand(leaving, 1 + TARGET, operand(parked, TARGET));
  LLVMValueRef fused = replace(ir, parked, ir_probe_name(leaving), leaving);
  LLVMInstructionEraseFromParent(leaving);
  return fused;
}

static bool is_plain_initial_suspension(const struct ir *ir, LLVMValueRef leaving) {
  return IR_IS_PROBE(leaving, "suspend") && operand(leaving, ORDINAL) == ir_i32(ir, 1) &&
         LLVMIsNull(operand(leaving, TARGET)) && LLVMIsNull(operand(leaving, FIRST_POINTER)) &&
         LLVMIsNull(operand(leaving, SECOND_POINTER));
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
    replace(ir, leaving, IR_IS_PROBE(leaving, "finish") ? "resume_finish" : "resume_suspend",
            leaving);
    if (entering)
      LLVMInstructionEraseFromParent(entering);
  } else if (entering && IR_IS_PROBE(entering, "create") &&
             is_plain_initial_suspension(ir, leaving)) {
    LLVMInstructionEraseFromParent(leaving);
    replace(ir, entering, "create_suspend", entering);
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
    if (IR_IS_PROBE(at, "suspend", "finish") && is_parked(ir, at))
      fuse_slice(ir, at);
  }
  return has_probes;
}
