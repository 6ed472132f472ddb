#include "guards/guards_flow.h"

#include "guards/guards_extras.h"
#include "support/descriptors.h"
#include "support/llvm_extras.h"
#include "support/probe_effects.h"

#include <stdlib.h>
#include <string.h>

enum { UNKNOWN_DEPTH = 4 };

LLVMAttributeRef descriptor_attribute(LLVMValueRef function) {
  return LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, DESCRIPTOR_ATTRIBUTE,
                                       strlen(DESCRIPTOR_ATTRIBUTE));
}

static int compare_addresses(const void *left, const void *right) {
  uintptr_t a = (uintptr_t)(*(struct block *const *)left)->block;
  uintptr_t b = (uintptr_t)(*(struct block *const *)right)->block;
  return (a > b) - (a < b);
}

static struct block *successor(const struct flow *flow, const struct block *block, unsigned i) {
  struct block wanted = {.block = LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block->block), i)};
  const struct block *key = &wanted;
  return *(struct block **)bsearch((const void *)&key, (const void *)flow->by_address, flow->count,
                                   sizeof *flow->by_address, compare_addresses);
}

static unsigned successor_count(const struct block *block) {
  return LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block->block));
}

static LLVMValueRef find_guard(LLVMBasicBlockRef block) {
  FOR_EACH_IN_BLOCK(instruction, block) {
    if (ir_calls(instruction, "__sanitizer_cov_trace_pc_guard"))
      return instruction;
  }
  return NULL;
}

static bool is_only_way_into(const struct block *from, const struct block *to) {
  FOR_EACH_USE(use, LLVMBasicBlockAsValue(to->block)) {
    LLVMValueRef branch = LLVMIsAInstruction(LLVMGetUser(use));
    if (!branch || LLVMGetInstructionParent(branch) != from->block)
      return false;
  }
  return true;
}

static bool is_real_call(LLVMValueRef instruction) {
  return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
         !coinstr_is_instant_intrinsic(instruction) && !*ir_probe_name(instruction) &&
         !ir_starts_with(ir_callee_name(instruction), "__sanitizer_cov_");
}

static bool has_real_call(LLVMBasicBlockRef block) {
  FOR_EACH_IN_BLOCK(instruction, block) {
    if (is_real_call(instruction))
      return true;
  }
  return false;
}

static uint64_t position_of(LLVMValueRef instruction) {
  return (uint64_t)LLVMGetDebugLocLine(instruction) << 32 | LLVMGetDebugLocColumn(instruction);
}

static bool is_at_closing_brace(const struct flow *flow, LLVMValueRef instruction) {
  uint64_t position = position_of(instruction);
  for (unsigned i = 0; i < flow->brace_count; i++)
    if (flow->braces[i] == position)
      return true;
  return false;
}

static void note_brace(struct flow *flow, LLVMBasicBlockRef block) {
  LLVMValueRef pad = LLVMGetPreviousInstruction(coinstr_block_start(block));
  if (pad && LLVMIsALandingPadInst(pad) && !is_at_closing_brace(flow, pad))
    flow->braces[flow->brace_count++] = position_of(pad);
}

bool does_work(const struct flow *flow, LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  if (opcode == LLVMPHI || opcode == LLVMAlloca || opcode == LLVMUnreachable ||
      (opcode == LLVMCall && !is_real_call(instruction)))
    return false;
  // The branches of a coroutine's state machine would count an await twice.
  if (flow->is_coroutine && (opcode == LLVMBr || opcode == LLVMSwitch))
    return false;
  if (flow->signature_line && LLVMGetDebugLocLine(instruction) == flow->signature_line &&
      !LLVMDILocationGetInlinedAt(LLVMInstructionGetDebugLoc(instruction)))
    return false;
  return !is_at_closing_brace(flow, instruction);
}

// A call may never return, which the successors cannot tell. Only optimised code puts up with that.
static bool may_be_left_early(const struct block *block, bool is_optimised) {
  FOR_EACH_IN_BLOCK(instruction, block->block) {
    if (ir_calls(instruction, "llvm.coro.suspend"))
      return true;
  }
  return !is_optimised && has_real_call(block->block);
}

static bool is_sum_of_successors(const struct flow *flow, const struct block *block) {
  for (unsigned i = 0; i < successor_count(block); i++) {
    const struct block *next = successor(flow, block, i);
    if (next <= block || !is_only_way_into(block, next))
      return false;
  }
  return successor_count(block) > 0;
}

static bool is_worth_a_probe(const struct flow *flow, const struct block *block) {
  if (block->parent)
    return !LLVMIsAUnreachableInst(coinstr_block_start(block->block));
  FOR_EACH_IN_BLOCK(instruction, block->block) {
    if (does_work(flow, instruction) && !LLVMIsAReturnInst(instruction) &&
        LLVMGetDebugLocLine(instruction))
      return true;
  }
  return false;
}

static void count_other_blocks(const struct flow *flow) {
  for (struct block *block = flow->entry; block < flow->blocks + flow->count; block++) {
    if (block->guard)
      continue;
    if (is_sum_of_successors(flow, block) && !may_be_left_early(block, flow->is_optimised)) {
      block->counting = BY_SUCCESSORS;
      for (unsigned i = 0; i < successor_count(block); i++)
        successor(flow, block, i)->parent = block;
    } else if (is_worth_a_probe(flow, block)) {
      block->counting = BY_PROBE;
    }
  }
}

static unsigned depth_after(const struct block *block) {
  unsigned depth = block->depth;
  FOR_EACH_IN_BLOCK(instruction, block->block) {
    unsigned effects = depth == UNKNOWN_DEPTH ? 0 : probe_effects(instruction);
    if (effects & (PROBE_CREATES | PROBE_RESUMES | PROBE_DECLINES))
      depth++;
    if (effects & (PROBE_SUSPENDS | PROBE_FINISHES))
      depth -= depth > 1;
  }
  return depth;
}

void find_depths(const struct flow *flow) {
  for (bool is_settled = false; !is_settled;) {
    is_settled = true;
    for (const struct block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
      unsigned depth = depth_after(block);
      for (unsigned i = 0; i < successor_count(block); i++) {
        struct block *next = successor(flow, block, i);
        if (next->depth >= depth)
          continue;
        next->depth = depth;
        is_settled &= next > block;
      }
    }
  }
}

bool find_flow(LLVMValueRef function, struct flow *flow) {
  // Sanitizers put blocks of their own before the function's entry.
  LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function);
  unsigned entry = 0;
  for (; block && !find_guard(block); block = LLVMGetNextBasicBlock(block))
    entry++;
  if (!block)
    return false;
  flow->is_coroutine = descriptor_attribute(function);
  flow->signature_line = flow->is_coroutine ? LLVMGetDebugLocLine(function) : 0;
  flow->is_optimised =
      !LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                   LLVMGetEnumAttributeKindForName("optnone", strlen("optnone")));
  flow->count = LLVMCountBasicBlocks(function);
  flow->blocks = coinstr_allocate(flow->count, sizeof *flow->blocks);
  flow->by_address = (struct block **)coinstr_allocate(flow->count, sizeof *flow->by_address);
  flow->braces = coinstr_allocate(flow->count, sizeof *flow->braces);
  flow->brace_count = 0;
  unsigned guards = 0;
  flow->entry = &flow->blocks[entry];
  block = LLVMGetFirstBasicBlock(function);
  for (unsigned i = 0; i < flow->count; i++, block = LLVMGetNextBasicBlock(block)) {
    LLVMValueRef guard = find_guard(block);
    flow->blocks[i] =
        (struct block){.block = block, .guard = guard, .counting = guard ? BY_GUARD : NOT_COUNTED};
    note_brace(flow, block);
    flow->by_address[i] = &flow->blocks[i];
    guards += guard != NULL;
  }
  qsort((void *)flow->by_address, flow->count, sizeof *flow->by_address, compare_addresses);
  // At the `func` level the user asked for no more than the entry.
  if (guards > 1 && LLVMGetSubprogram(function))
    count_other_blocks(flow);
  return true;
}

void free_flow(struct flow *flow) {
  free(flow->blocks);
  free(flow->braces);
  free((void *)flow->by_address);
}
