// The late pass. Reading the clock is most of a probe's cost, so a probe that follows another with
// nothing between them that can take time is told to use the same reading.
#include "coroutines/fuse_probes.h"
#include "coroutines/shape.h"
#include "pass.h"
#include "support/llvm_extras.h"
#include "support/probe_effects.h"

#include <stdlib.h>

enum {
  MAX_INSTRUCTIONS = 256, // Even straight code takes time, if there is enough of it.
  MAX_PREDECESSORS = 8,
};

struct search {
  const struct ir *ir;
  struct coinstr_edge *back_edges;
  size_t back_edge_count;
  unsigned budget;
  enum coinstr_reading on_entry; // What the probe is told if it follows the function's entry.
};

static bool has_time(LLVMValueRef instruction) {
  return probe_effects(instruction);
}

static bool follows_jump(LLVMValueRef instruction) {
  return probe_effects(instruction) & (PROBE_RESUMES | PROBE_DESTROYS);
}

static bool passes_time_on(LLVMValueRef instruction) {
  return IR_IS_PROBE(instruction, "call_resume", "call_destroy");
}

// Such as a ramp that is not inlined, which returns straight after its initial suspension.
static bool returns_from_probe(LLVMValueRef call) {
  LLVMValueRef callee = ir_callee(call);
  if (!callee || !coinstr_has_final_body(callee))
    return false;
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(callee); block;
       block = LLVMGetNextBasicBlock(block)) {
    LLVMValueRef at = LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
    if (!at)
      continue;
    for (unsigned i = 0; at && i < MAX_INSTRUCTIONS && !ir_may_take_time(at); i++)
      at = LLVMGetPreviousInstruction(at);
    if (!at || !has_time(at))
      return false;
  }
  return true;
}

static bool is_back_edge(const struct search *search, LLVMBasicBlockRef from,
                         LLVMBasicBlockRef to) {
  for (size_t i = 0; i < search->back_edge_count; i++)
    if (search->back_edges[i].from == from && search->back_edges[i].to == to)
      return true;
  return false;
}

static LLVMValueRef reading_after(struct search *search, LLVMBasicBlockRef block,
                                  LLVMValueRef last);

// Where the paths into a block differ, a phi lets each keep its own answer.
// NOLINTNEXTLINE(misc-no-recursion): the budget bounds it.
static LLVMValueRef reading_on_entry(struct search *search, LLVMBasicBlockRef block) {
  const struct ir *ir = search->ir;
  LLVMValueRef read_clock = ir_i64(ir, COINSTR_READ_CLOCK);
  if (block == LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(block)))
    return ir_i64(ir, search->on_entry);
  LLVMBasicBlockRef sources[MAX_PREDECESSORS];
  LLVMValueRef readings[MAX_PREDECESSORS];
  unsigned count = 0;
  bool all_agree = true;
  FOR_EACH_USE(use, LLVMBasicBlockAsValue(block)) {
    LLVMValueRef branch = LLVMIsAInstruction(LLVMGetUser(use));
    if (!branch || count == MAX_PREDECESSORS)
      return read_clock;
    LLVMBasicBlockRef source = sources[count] = LLVMGetInstructionParent(branch);
    // A switch may lead here twice, and a phi must then give the same value twice.
    unsigned first = 0;
    while (sources[first] != source)
      first++;
    if (first < count)
      readings[count] = readings[first];
    else if (is_back_edge(search, source, block) ||
             (LLVMIsAInvokeInst(branch) && LLVMGetUnwindDest(branch) == block))
      readings[count] = read_clock;
    else
      readings[count] = reading_after(search, source, branch);
    all_agree &= readings[count++] == readings[0];
  }
  if (all_agree)
    return count ? readings[0] : read_clock;
  LLVMPositionBuilderBeforeInstrAndDbgRecords(ir->builder, LLVMGetFirstInstruction(block));
  LLVMValueRef phi = LLVMBuildPhi(ir->builder, ir->i64, "reading");
  LLVMAddIncoming(phi, readings, sources, count);
  return phi;
}

// The coinstr_reading that holds just after `last`, which is NULL for the block's start.
// NOLINTNEXTLINE(misc-no-recursion): the budget bounds it.
static LLVMValueRef reading_after(struct search *search, LLVMBasicBlockRef block,
                                  LLVMValueRef last) {
  for (LLVMValueRef at = last; at; at = LLVMGetPreviousInstruction(at)) {
    if (has_time(at) || returns_from_probe(at))
      return ir_i64(search->ir, COINSTR_SAME_TIME);
    if (search->budget == 0 || (ir_may_take_time(at) && !passes_time_on(at)))
      return ir_i64(search->ir, COINSTR_READ_CLOCK);
    search->budget--;
  }
  return reading_on_entry(search, block);
}

static bool share_in_function(const struct ir *ir, LLVMValueRef function) {
  if (!fuse_probes(ir, function))
    return false;
  struct search search = {.ir = ir};
  search.back_edges = coinstr_back_edges(function, &search.back_edge_count);
  FOR_EACH_INSTRUCTION(probe, function) {
    if (!has_time(probe) && !passes_time_on(probe))
      continue;
    search.budget = MAX_INSTRUCTIONS;
    search.on_entry = follows_jump(probe) ? COINSTR_SAME_AS_ON_ENTRY : COINSTR_READ_CLOCK;
    LLVMSetOperand(
        probe, 0,
        reading_after(&search, LLVMGetInstructionParent(probe), LLVMGetPreviousInstruction(probe)));
  }
  free(search.back_edges);
  return true;
}

bool coinstr_share_readings(LLVMModuleRef module) {
  struct ir ir = ir_open(module);
  bool changed = false;
  FOR_EACH_FUNCTION(function, module) {
    // Under ThinLTO, Clang 22 leaves coroutines for the linker to split.
    if (!is_coroutine(function))
      changed |= share_in_function(&ir, function);
  }
  ir_close(&ir);
  return changed;
}
