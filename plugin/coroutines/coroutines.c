#include "coroutines/coroutines.h"

#include "coroutines/awaiter.h"
#include "support/descriptors.h"
#include "support/llvm_extras.h"

#include <stdio.h>
#include <stdlib.h>

struct coroutine {
  const struct ir *ir;
  LLVMValueRef function;
  LLVMValueRef descriptor;
  LLVMValueRef record;
  LLVMValueRef read_clock;
  uint32_t final_ordinal;
};

// The entry comes first and the final suspension last, even where no path reaches one.
static void describe(struct coroutine *coroutine, const struct shape *shape) {
  struct site *sites = coinstr_allocate(shape->count + 2, sizeof *sites);
  unsigned count = 0;
  sites[count++] = (struct site){COINSTR_SITE_ENTRY, coroutine->function, NULL};
  for (unsigned i = 0; i < shape->count; i++) {
    const struct suspension *suspension = &shape->suspensions[i];
    sites[count++] = (struct site){suspension->kind, suspension->suspend, awaiter_type(suspension)};
  }
  if (sites[count - 1].kind != COINSTR_SITE_FINAL)
    sites[count++] = (struct site){COINSTR_SITE_FINAL, coroutine->function, NULL};
  coroutine->final_ordinal = count - 1;
  coroutine->descriptor =
      emit_descriptor(coroutine->ir, coroutine->function, sites, count, shape->promise_offset);
  for (unsigned i = 0; i < count; i++)
    free(sites[i].awaiter);
  free(sites);
}

static void probe_creation(struct coroutine *coroutine, LLVMValueRef begin) {
  const struct ir *ir = coroutine->ir;
  ir_build_before(ir, LLVMGetNextInstruction(begin));
  LLVMValueRef size = ir_call(ir, "llvm.coro.size.i64", ir->i64, NULL, 0);
  LLVMValueRef caller =
      ir_call(ir, "llvm.returnaddress", ir->pointer, (LLVMValueRef[]){ir_i32(ir, 0)}, 1);
  coroutine->record = IR_CALL_PROBE(ir, "create", ir->pointer, coroutine->read_clock,
                                    coroutine->descriptor, begin, size, caller);
  ir_only_notes(coroutine->record, 2, 1);
}

static void probe_leaving(const struct coroutine *coroutine, const struct suspension *suspension,
                          LLVMValueRef ordinal) {
  const struct ir *ir = coroutine->ir;
  ir_build_before(ir, suspension->save);
  if (suspension->kind == COINSTR_SITE_FINAL) {
    IR_CALL_PROBE(ir, "finish", NULL, coroutine->read_clock, coroutine->record, ordinal);
    return;
  }
  LLVMValueRef pointers[AWAITER_POINTERS];
  load_awaiter_pointers(ir, suspension, pointers);
  LLVMValueRef probe = IR_CALL_PROBE(ir, "suspend", NULL, coroutine->read_clock, coroutine->record,
                                     ordinal, pointers[0], pointers[1]);
  ir_only_notes(probe, 3, AWAITER_POINTERS);
}

// A symmetric transfer must stay a tail call, so its probe goes at the end of the wrapper.
static void probe_parking(const struct coroutine *coroutine, const struct suspension *suspension,
                          LLVMValueRef ordinal) {
  const struct ir *ir = coroutine->ir;
  if (!transfers(suspension)) {
    ir_build_before(ir, suspension->suspend);
    IR_CALL_PROBE(ir, "parked", NULL, coroutine->read_clock, coroutine->descriptor, ordinal,
                  LLVMConstNull(ir->pointer));
    return;
  }
  FOR_EACH_INSTRUCTION(instruction, suspension->wrapper) {
    if (!LLVMIsAReturnInst(instruction))
      continue;
    ir_build_before(ir, instruction);
    LLVMValueRef probe =
        IR_CALL_PROBE(ir, "parked", NULL, coroutine->read_clock, coroutine->descriptor, ordinal,
                      LLVMGetOperand(instruction, 0));
    ir_only_notes(probe, 3, 1);
  }
}

// The target is shared with other paths, such as that of a ready await.
static void probe_edge(const struct coroutine *coroutine, const char *probe, LLVMValueRef branch,
                       LLVMBasicBlockRef target) {
  ir_build_on_edge(coroutine->ir, branch, target);
  IR_CALL_PROBE(coroutine->ir, probe, NULL, coroutine->read_clock, coroutine->record);
}

static void probe_ways_back(const struct coroutine *coroutine,
                            const struct suspension *suspension) {
  if (suspension->kind != COINSTR_SITE_FINAL)
    probe_edge(coroutine, "resume", suspension->dispatch, suspension->resumed);
  if (suspension->decision)
    probe_edge(coroutine, "decline", suspension->decision,
               LLVMGetSuccessor(suspension->decision, 1));
  if (LLVMIsAInvokeInst(suspension->await_suspend))
    probe_edge(coroutine, "decline", suspension->await_suspend,
               LLVMGetUnwindDest(suspension->await_suspend));
}

static void probe_ends(const struct coroutine *coroutine) {
  const struct ir *ir = coroutine->ir;
  LLVMValueRef ordinal = ir_i32(ir, coroutine->final_ordinal);
  FOR_EACH_INSTRUCTION(instruction, coroutine->function) {
    if (ir_calls(instruction, "llvm.coro.free")) {
      ir_build_before(ir, instruction);
      IR_CALL_PROBE(ir, "destroy", NULL, coroutine->read_clock, coroutine->record, ordinal);
    } else if (ir_calls(instruction, "llvm.coro.end") &&
               !LLVMIsNull(LLVMGetOperand(instruction, 1))) {
      ir_build_before(ir, instruction);
      IR_CALL_PROBE(ir, "finish_parked", NULL, coroutine->read_clock, coroutine->record, ordinal,
                    LLVMConstNull(ir->pointer));
    }
  }
}

static void insert_probes(const struct ir *ir, LLVMValueRef function, const struct shape *shape) {
  struct coroutine coroutine = {
      .ir = ir, .function = function, .read_clock = ir_i64(ir, COINSTR_READ_CLOCK)};
  describe(&coroutine, shape);
  LLVMAddTargetDependentFunctionAttr(function, DESCRIPTOR_ATTRIBUTE, ir_name(coroutine.descriptor));
  probe_creation(&coroutine, shape->begin);
  for (unsigned i = 0; i < shape->count; i++) {
    LLVMValueRef ordinal = ir_i32(ir, i + 1);
    probe_leaving(&coroutine, &shape->suspensions[i], ordinal);
    probe_parking(&coroutine, &shape->suspensions[i], ordinal);
    probe_ways_back(&coroutine, &shape->suspensions[i]);
  }
  probe_ends(&coroutine);
}

bool instrument_coroutine(const struct ir *ir, LLVMValueRef function) {
  struct shape shape;
  const char *problem = find_shape(function, &shape);
  bool changes = !problem && ir_claim(ir, function, "coinstr-coroutine");
  if (changes)
    insert_probes(ir, function, &shape);
  if (problem) {
    char message[160];
    (void)snprintf(message, sizeof message, "coinstr does not trace this coroutine: %s", problem);
    coinstr_warn(function, message);
  }
  free(shape.suspensions);
  return changes;
}
