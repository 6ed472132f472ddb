#include "coroutines/handle_calls.h"

#include "support/descriptors.h"

#include <stdlib.h>
#include <string.h>

// Matches std::INLINE_NAMESPACE::coroutine_handle<...>::METHOD(), in libstdc++ and libc++.
static bool is_handle_method(LLVMValueRef function) {
  const char *name = ir_name(function);
  if (LLVMCountParams(function) != 1 || !ir_starts_with(name, "_ZNKSt"))
    return false;
  char *inner = NULL;
  size_t length = strtoul(name + strlen("_ZNKSt"), &inner, 10);
  return length < strlen(inner) && ir_starts_with(inner + length, "16coroutine_handleI");
}

static const char *probe_for_intrinsic(LLVMValueRef call) {
  if (ir_calls(call, "llvm.coro.resume"))
    return "call_resume";
  return ir_calls(call, "llvm.coro.destroy") ? "call_destroy" : NULL;
}

// The intrinsics sit in the handle's methods, whose location tells nothing, so a call of such a
// method stands for them. operator() reaches its intrinsic through resume().
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
static const char *probe_for(LLVMValueRef call, unsigned depth) {
  LLVMValueRef callee = ir_callee(call);
  if (!callee || depth == 0 || !is_handle_method(callee))
    return probe_for_intrinsic(call);
  FOR_EACH_INSTRUCTION(instruction, callee) {
    const char *probe = probe_for(instruction, depth - 1);
    if (probe)
      return probe;
  }
  return NULL;
}

bool instrument_handle_calls(const struct ir *ir, LLVMValueRef function) {
  if (is_handle_method(function))
    return false;
  bool changed = false;
  FOR_EACH_INSTRUCTION(call, function) {
    const char *probe = ir_callee(call) ? probe_for(call, 2) : NULL;
    if (!probe)
      continue;
    if (!changed && !ir_claim(ir, function, "coinstr-handle-calls"))
      return false;
    changed = true;
    ir_build_before(ir, call);
    LLVMValueRef frame = LLVMGetOperand(call, 0);
    if (!probe_for_intrinsic(call))
      frame = ir_peek(ir, ir->pointer, frame);
    struct site site = {COINSTR_SITE_CALL, call, NULL};
    LLVMValueRef made = IR_CALL_PROBE(ir, probe, NULL, ir_i64(ir, COINSTR_READ_CLOCK),
                                      emit_descriptor(ir, function, &site, 1, 0), frame);
    ir_only_notes(made, 2, 1);
  }
  return changed;
}
