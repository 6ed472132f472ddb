// A switch is instrumented even in a function that is left out, or its fiber would run on for ever.
#include "fibers/fibers.h"

#include "abi/fiber_probes.h"
#include "fibers/fiber_entries.h"
#include "fibers/fiber_table.h"
#include "support/descriptors.h"
#include "support/names.h"

#include <stdlib.h>
#include <string.h>

struct fibers {
  const struct ir *ir;
  struct fiber_entries entries;
  struct fiber_table table;
  bool *is_used; // By library.
  bool changed;
};

static void call_probe(const struct ir *ir, const char *name) {
  ir_call_probe(ir, name, NULL, NULL, 0);
}

static bool is_must_tail(LLVMValueRef instruction) {
  return instruction && LLVMIsACallInst(instruction) &&
         LLVMGetTailCallKind(instruction) == LLVMTailCallKindMustTail;
}

// The call that a use of a function is, if probes can go around it.
static LLVMValueRef call_at(LLVMUseRef use) {
  LLVMValueRef user = LLVMGetUser(use);
  return ir_callee(user) == LLVMGetUsedValue(use) && !is_must_tail(user) ? user : NULL;
}

static bool matches(const char *glob, LLVMValueRef function) {
  char *name = NULL;
  bool found = fiber_glob_matches(glob, function, &name);
  free(name);
  return found;
}

static bool has_role(const struct fibers *fibers, LLVMValueRef function, enum fiber_role role) {
  for (unsigned i = 0; i < fibers->table.count; i++)
    if (fibers->table.rows[i].role == role && matches(fibers->table.rows[i].function, function))
      return true;
  return false;
}

static bool is_pointer(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

// Returns whether it did.
static bool announce_switch(const struct fibers *fibers, LLVMValueRef call) {
  LLVMValueRef caller = ir_function_of(call);
  if (is_ignored(fibers->entries.ignore_list, caller))
    return false;
  const char *callee = ir_callee_name(call);
  struct site site = {COINSTR_SITE_SWITCH, call,
                      readable_name(callee + (*callee == '\1'), COINSTR_NAME_QUALIFIED)};
  ir_build_before(fibers->ir, call);
  IR_CALL_PROBE(fibers->ir, "may_switch", NULL, emit_descriptor(fibers->ir, caller, &site, 1, 0));
  free(site.awaiter);
  return true;
}

static LLVMValueRef operand_of(LLVMValueRef call, struct operand operand) {
  if (operand.position == NO_OPERAND)
    return NULL;
  return operand.position == RESULT_OPERAND ? call
                                            : LLVMGetOperand(call, (unsigned)operand.position);
}

// A handle may be a number too, even 0. The top bit keeps it apart from every address.
static LLVMValueRef as_pointer(const struct ir *ir, LLVMValueRef handle) {
  if (is_pointer(handle))
    return handle;
  LLVMValueRef number = LLVMBuildIntCast2(ir->builder, handle, ir->i64, false, "");
  number = LLVMBuildOr(ir->builder, number, ir_i64(ir, 1ULL << 63), "");
  return LLVMBuildIntToPtr(ir->builder, number, ir->pointer, "");
}

// Some other function may have the same name.
static bool has_shape(LLVMValueRef call, const struct fiber_row *row) {
  if (LLVMGetNumArgOperands(call) != row->parameters)
    return false;
  LLVMValueRef handle = operand_of(call, row->handle), entry = operand_of(call, row->entry);
  bool is_number = LLVMGetTypeKind(LLVMTypeOf(handle)) == LLVMIntegerTypeKind;
  return (is_pointer(handle) || (is_number && !row->handle.is_indirect)) &&
         (!entry || is_pointer(entry));
}

static void instrument_handle_call(struct fibers *fibers, LLVMValueRef call,
                                   const struct fiber_row *row) {
  const struct ir *ir = fibers->ir;
  LLVMValueRef handle = operand_of(call, row->handle);
  ir_build_before(ir, call);
  if (row->role == ROLE_CREATE) {
    announce_entry(&fibers->entries, call, operand_of(call, row->entry));
    ir_build_after(ir, call);
    IR_CALL_PROBE(ir, "handle_created", NULL, as_pointer(ir, handle),
                  ir_i32(ir, (row->handle.is_indirect ? COINSTR_HANDLE_IS_INDIRECT : 0) |
                                 (row->entry.is_indirect ? COINSTR_ENTRY_IS_INDIRECT : 0)));
  } else if (row->role == ROLE_RESUME) {
    LLVMValueRef fiber = IR_CALL_PROBE(ir, "handle_enter", ir->pointer, as_pointer(ir, handle));
    ir_build_after(ir, call);
    IR_CALL_PROBE(ir, "handle_leave", NULL, fiber);
  } else {
    IR_CALL_PROBE(ir, row->role == ROLE_RESET ? "handle_reset" : "handle_destroy", NULL,
                  as_pointer(ir, handle));
  }
}

// Whether all that follows a call is to abort.
static bool is_last_act(LLVMValueRef call) {
  LLVMValueRef next = LLVMGetNextInstruction(call);
  for (int steps = 0; next && steps < 8; steps++) {
    if (LLVMIsABranchInst(next) && !LLVMIsConditional(next))
      next = LLVMGetFirstInstruction(LLVMGetSuccessor(next, 0));
    else if (*ir_probe_name(next))
      next = LLVMGetNextInstruction(next);
  }
  return next && (LLVMIsAUnreachableInst(next) || ir_calls(next, "abort"));
}

static bool is_last_of_its_kind(LLVMValueRef call) {
  LLVMValueRef later = ir_next_instruction(call);
  while (later && ir_callee(later) != ir_callee(call))
    later = ir_next_instruction(later);
  return !later;
}

static void instrument_call(struct fibers *fibers, LLVMValueRef call, const struct fiber_row *row) {
  const struct ir *ir = fibers->ir;
  LLVMValueRef caller = ir_function_of(call);
  if (row->caller ? !matches(row->caller, caller) : is_boost_code(caller))
    return;
  if (row->role <= ROLE_DESTROY) {
    if (has_shape(call, row))
      instrument_handle_call(fibers, call, row);
  } else if (row->role == ROLE_SPAWN) {
    announce_entry(&fibers->entries, call, NULL);
    ir_build_after(ir, call);
    call_probe(ir, "may_have_created");
  } else if (row->role == ROLE_EXIT) {
    ir_build_before(ir, call);
    if (row->caller ? is_last_of_its_kind(call)
                    : !has_role(fibers, ir_callee(call), ROLE_YIELD) || is_last_act(call))
      call_probe(ir, "fiber_exits");
  } else if (row->role != ROLE_INNER && is_users(caller) &&
             !has_role(fibers, caller, ROLE_RESUME) && announce_switch(fibers, call) &&
             row->role != ROLE_SWITCH) {
    ir_build_after(ir, call);
    call_probe(ir, "may_have_switched");
  }
}

// The rows that only count in a library that is used come in a second round.
static void apply_table(struct fibers *fibers, bool is_second_round) {
  FOR_EACH_FUNCTION(function, fibers->ir->module) {
    char *name = NULL;
    bool is_claimed = false;
    for (unsigned i = 0; i < fibers->table.count && LLVMGetFirstUse(function); i++) {
      const struct fiber_row *row = &fibers->table.rows[i];
      if ((row->role == ROLE_WAIT) != is_second_round ||
          (is_second_round && !fibers->is_used[row->library]) ||
          !fiber_glob_matches(row->function, function, &name))
        continue;
      if (!is_claimed && !(is_claimed = ir_claim(fibers->ir, function, "coinstr-fibers")))
        break;
      fibers->changed = fibers->is_used[row->library] = true;
      FOR_EACH_USE(use, function)
      if (call_at(use))
        instrument_call(fibers, call_at(use), row);
    }
    free(name);
  }
}

static bool calls_itself(LLVMValueRef function) {
  FOR_EACH_USE(use, function)
  if (call_at(use) && ir_function_of(call_at(use)) == function)
    return true;
  return false;
}

// A resume call does not tell whether its fiber has finished.
static void instrument_entry_returns(const struct fibers *fibers) {
  FOR_EACH_FUNCTION(function, fibers->ir->module) {
    if (LLVMIsDeclaration(function) || !is_entry_candidate(function) || calls_itself(function) ||
        is_ignored(fibers->entries.ignore_list, function))
      continue;
    FOR_EACH_INSTRUCTION(end, function) {
      if (!LLVMIsAReturnInst(end) || is_must_tail(LLVMGetPreviousInstruction(end)))
        continue;
      ir_build_before(fibers->ir, end);
      IR_CALL_PROBE(fibers->ir, "entry_returns", NULL,
                    emit_entry_descriptor(&fibers->entries, function));
    }
  }
}

static bool uses_handles(const struct fibers *fibers) {
  for (unsigned i = 0; i < fibers->table.count; i++)
    if (fibers->table.rows[i].role == ROLE_RESUME && fibers->is_used[fibers->table.rows[i].library])
      return true;
  return false;
}

static LLVMValueRef declare(const struct ir *ir, const char *name, LLVMValueRef like) {
  LLVMValueRef function = LLVMGetNamedFunction(ir->module, name);
  return function ? function : LLVMAddFunction(ir->module, name, LLVMGetCalledFunctionType(like));
}

// A scheduler that shares a stack copies a fiber's part of it back just before it switches.
static bool copies_stacks(const struct ir *ir) {
  LLVMValueRef swap = LLVMGetNamedFunction(ir->module, "swapcontext");
  for (LLVMUseRef use = swap ? LLVMGetFirstUse(swap) : NULL; use; use = LLVMGetNextUse(use)) {
    if (!call_at(use))
      continue;
    FOR_EACH_INSTRUCTION(copy, ir_function_of(call_at(use))) {
      const char *name = ir_callee_name(copy);
      if ((strstr(name, "memcpy") || strstr(name, "memmove")) && LLVMGetNumArgOperands(copy) > 2 &&
          !LLVMIsConstant(LLVMGetOperand(copy, 2)))
        return true;
    }
  }
  return false;
}

static void instrument_makecontext(struct fibers *fibers, LLVMValueRef call) {
  const struct ir *ir = fibers->ir;
  announce_entry(&fibers->entries, call, LLVMGetOperand(call, 1));
  if (copies_stacks(ir))
    call_probe(ir, "stacks_are_shared");
  if (LLVMGetNumArgOperands(call) <= 3 + COINSTR_MAX_CONTEXT_ARGUMENTS)
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1,
                   declare(ir, COINSTR_PROBE_PREFIX "makecontext", call));
  else
    IR_CALL_PROBE(ir, "context_made", NULL, ir_i32(ir, false));
}

static void instrument_getcontext(struct fibers *fibers, LLVMValueRef call) {
  ir_build_before(fibers->ir, call);
  IR_CALL_PROBE(fibers->ir, "context_save", NULL, LLVMGetOperand(call, 0));
}

static void instrument_context_switch(struct fibers *fibers, LLVMValueRef call) {
  const struct ir *ir = fibers->ir;
  unsigned last = LLVMGetNumArgOperands(call) - 1;
  announce_switch(fibers, call);
  ir_build_before(ir, call);
  LLVMValueRef frame =
      ir_call(ir, "llvm.frameaddress.p0", ir->pointer, (LLVMValueRef[]){ir_i32(ir, 0)}, 1);
  IR_CALL_PROBE(ir, "context_switch", NULL,
                last ? LLVMGetOperand(call, 0) : LLVMConstNull(ir->pointer),
                LLVMGetOperand(call, last), frame);
}

static void instrument_make_fcontext(struct fibers *fibers, LLVMValueRef call) {
  const struct ir *ir = fibers->ir;
  LLVMValueRef caller = ir_function_of(call);
  // Boost.Fiber's dispatcher is the thread's loop, and sleeps by design.
  if (strstr(ir_name(caller), "dispatcher_context"))
    return;
  bool is_greeted = matches("boost::context::detail::create_*", caller);
  announce_entry(&fibers->entries, call, is_greeted ? NULL : LLVMGetOperand(call, 2));
  ir_build_after(ir, call);
  IR_CALL_PROBE(ir, "context_made", NULL, ir_i32(ir, is_greeted));
}

static void instrument_jump_fcontext(struct fibers *fibers, LLVMValueRef call) {
  if (!is_boost_code(ir_function_of(call)))
    announce_switch(fibers, call);
}

static const struct primitive {
  const char *symbol;
  unsigned parameters;
  void (*instrument)(struct fibers *fibers, LLVMValueRef call);
} primitives[] = {
    {"makecontext", 3, instrument_makecontext},
    {"getcontext", 1, instrument_getcontext},
    {"swapcontext", 2, instrument_context_switch},
    {"setcontext", 1, instrument_context_switch},
    {"make_fcontext", 3, instrument_make_fcontext},
    {"jump_fcontext", 2, instrument_jump_fcontext},
    {MANGLED_make_fcontext, 3, instrument_make_fcontext},
    {MANGLED_jump_fcontext, 2, instrument_jump_fcontext},
};

static void apply_primitive(struct fibers *fibers, const struct primitive *primitive) {
  LLVMValueRef function = LLVMGetNamedFunction(fibers->ir->module, primitive->symbol);
  if (!function || !LLVMIsDeclaration(function) ||
      LLVMCountParams(function) != primitive->parameters ||
      !is_pointer(LLVMGetParam(function, 0)) || !ir_claim(fibers->ir, function, "coinstr-fibers"))
    return;
  fibers->changed = true;
  for (LLVMUseRef use = LLVMGetFirstUse(function), next = NULL; use; use = next) {
    next = LLVMGetNextUse(use);
    if (call_at(use) && !has_role(fibers, ir_function_of(call_at(use)), ROLE_INNER))
      primitive->instrument(fibers, call_at(use));
  }
}

bool instrument_fibers(const struct ir *ir, const struct coinstr_ignore_list *ignore_list) {
  struct fibers fibers = {ir, {ir, ignore_list, NULL}, fiber_table_load(ir->context), NULL, false};
  fibers.is_used = coinstr_allocate(fibers.table.count, sizeof(bool));
  apply_table(&fibers, false);
  if (uses_handles(&fibers))
    instrument_entry_returns(&fibers);
  if (fibers.changed)
    apply_table(&fibers, true);
  for (size_t i = 0; i < COUNT_OF(primitives); i++)
    apply_primitive(&fibers, &primitives[i]);
  free(fibers.is_used);
  fiber_table_free(&fibers.table);
  return fibers.changed;
}
