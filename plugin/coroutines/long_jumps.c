#include "coroutines/long_jumps.h"

static bool is_setjmp(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) &&
         (ir_calls(instruction, "setjmp") || ir_calls(instruction, "_setjmp") ||
          ir_calls(instruction, "__sigsetjmp"));
}

// The jump may come from code that we never see, but it lands here.
bool instrument_long_jumps(const struct ir *ir, LLVMValueRef function) {
  bool changed = false;
  FOR_EACH_INSTRUCTION(call, function) {
    if (!is_setjmp(call))
      continue;
    if (!changed && !ir_claim(ir, function, "coinstr-long-jumps"))
      return false;
    changed = true;
    ir_build_before(ir, call);
    LLVMValueRef id = ir_call_probe(ir, "before_setjmp", ir->i64, NULL, 0);
    ir_build_after(ir, call);
    IR_CALL_PROBE(ir, "after_setjmp", NULL, id);
  }
  return changed;
}
