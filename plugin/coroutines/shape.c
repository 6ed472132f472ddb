#include "coroutines/shape.h"

#include "support/llvm_extras.h"

#include <string.h>

#define WRAPPER_MARK ".__await_suspend_wrapper__"

enum { FRAME_HEADER_BYTES = 16 };

bool is_coroutine(LLVMValueRef function) {
  const char name[] = "presplitcoroutine";
  return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                     LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

bool transfers(const struct suspension *suspension) {
  return ir_calls(suspension->await_suspend, "llvm.coro.await.suspend.handle");
}

static LLVMValueRef only_user(LLVMValueRef value) {
  LLVMUseRef use = LLVMGetFirstUse(value);
  return use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
}

static LLVMValueRef find_await_suspend(LLVMValueRef save) {
  LLVMValueRef at = save;
  while (at && !ir_starts_with(ir_callee_name(at), "llvm.coro.await.suspend."))
    at = LLVMGetNextInstruction(at);
  return at;
}

// Only the wrapper's name tells co_yield from co_await.
static enum coinstr_site_kind kind_of(const struct suspension *suspension) {
  if (!LLVMIsNull(LLVMGetOperand(suspension->suspend, 1)))
    return COINSTR_SITE_FINAL;
  if (strstr(ir_name(suspension->wrapper), WRAPPER_MARK "init"))
    return COINSTR_SITE_INITIAL;
  return strstr(ir_name(suspension->wrapper), WRAPPER_MARK "yield") ? COINSTR_SITE_YIELD
                                                                    : COINSTR_SITE_AWAIT;
}

static LLVMBasicBlockRef find_resumed(LLVMValueRef dispatch) {
  if (!dispatch)
    return NULL;
  LLVMBasicBlockRef resumed = coinstr_switch_target(dispatch, 0);
  return resumed != coinstr_switch_target(dispatch, 1) &&
                 resumed != LLVMGetSwitchDefaultDest(dispatch)
             ? resumed
             : NULL;
}

static const char *find_suspension(LLVMValueRef suspend, struct suspension *found) {
  found->suspend = suspend;
  found->save = LLVMGetOperand(suspend, 0);
  found->await_suspend =
      ir_calls(found->save, "llvm.coro.save") ? find_await_suspend(found->save) : NULL;
  if (!found->await_suspend)
    return "a suspension has no await_suspend";
  found->wrapper = LLVMIsAFunction(LLVMGetOperand(found->await_suspend, 2));
  if (!found->wrapper || LLVMIsDeclaration(found->wrapper) || !only_user(found->wrapper))
    return "an await_suspend has no wrapper of its own";
  if (ir_calls(found->await_suspend, "llvm.coro.await.suspend.bool")) {
    found->decision = LLVMIsABranchInst(only_user(found->await_suspend));
    if (!found->decision ||
        LLVMGetSuccessor(found->decision, 0) != LLVMGetInstructionParent(suspend))
      return "nothing branches on the result of an await_suspend";
  }
  found->dispatch = LLVMIsASwitchInst(only_user(suspend));
  found->resumed = find_resumed(found->dispatch);
  if (!found->resumed)
    return "a suspension has no resume edge of its own";
  found->kind = kind_of(found);
  return NULL;
}

static uint32_t find_promise_offset(LLVMValueRef id) {
  LLVMValueRef promise = LLVMGetOperand(id, 1);
  while (LLVMIsABitCastInst(promise))
    promise = LLVMGetOperand(promise, 0);
  unsigned alignment = LLVMIsAAllocaInst(promise) ? LLVMGetAlignment(promise) : 0;
  return alignment > FRAME_HEADER_BYTES ? alignment : FRAME_HEADER_BYTES;
}

static void move_final_last(struct shape *shape) {
  for (unsigned i = 0; i + 1 < shape->count; i++) {
    struct suspension here = shape->suspensions[i];
    if (here.kind == COINSTR_SITE_FINAL) {
      shape->suspensions[i] = shape->suspensions[i + 1];
      shape->suspensions[i + 1] = here;
    }
  }
}

const char *find_shape(LLVMValueRef function, struct shape *shape) {
  *shape = (struct shape){0};
  unsigned suspends = 0;
  FOR_EACH_INSTRUCTION(instruction, function) {
    suspends += ir_calls(instruction, "llvm.coro.suspend");
    if (!ir_calls(instruction, "llvm.coro.begin"))
      continue;
    if (shape->begin)
      return "it has several frames";
    shape->begin = instruction;
  }
  if (!shape->begin || !ir_calls(LLVMGetOperand(shape->begin, 0), "llvm.coro.id"))
    return "it is not a C++20 coroutine";
  shape->promise_offset = find_promise_offset(LLVMGetOperand(shape->begin, 0));
  shape->suspensions = coinstr_allocate(suspends, sizeof *shape->suspensions);
  FOR_EACH_INSTRUCTION(instruction, function) {
    if (!ir_calls(instruction, "llvm.coro.suspend"))
      continue;
    const char *problem = find_suspension(instruction, &shape->suspensions[shape->count++]);
    if (problem)
      return problem;
  }
  move_final_last(shape);
  return NULL;
}
