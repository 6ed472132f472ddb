// Works out how each block of a function with guards can be counted, and changes nothing.
//
// SanitizerCoverage leaves out the guards of many blocks. Most of their counts are the sum of their
// successors'; the others get a probe of ours, so that every line has a count.
#ifndef COINSTR_GUARDS_FLOW_H
#define COINSTR_GUARDS_FLOW_H

#include "support/ir.h"

#include <llvm-c/DebugInfo.h>

#define FOR_EACH_IN_BLOCK(instruction, block)                                                      \
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                     \
       instruction = LLVMGetNextInstruction(instruction))

enum counting {
  NOT_COUNTED,
  BY_GUARD,
  BY_SUCCESSORS,
  BY_PROBE,
};

struct block {
  LLVMBasicBlockRef block;
  LLVMValueRef guard;
  enum counting counting;
  const struct block *parent; // The earlier block to whose count this one's adds, or NULL.
  // In a coroutine: 0 until it has begun to run, 1 from then on, and more within one that was
  // inlined into it. Where paths differ it is the highest.
  unsigned depth;
  unsigned last_spot; // For whoever describes the block.
};

struct flow {
  struct block *blocks; // In the function's order.
  struct block *entry;  // The first with a guard.
  struct block **by_address;
  unsigned count;
  bool is_coroutine;
  bool is_optimised;
  unsigned signature_line; // Of a coroutine, all of whose parts begin and end there.
  // Lines and columns. Clang puts the code that passes exceptions on at a closing brace, which
  // would then seem never to have run.
  uint64_t *braces;
  unsigned brace_count;
};

// False if the function has no guards. Otherwise use free_flow.
bool find_flow(LLVMValueRef function, struct flow *flow);
void free_flow(struct flow *flow);

// Sets each block's `depth`.
void find_depths(const struct flow *flow);

// Whether an instruction stands for some work of its source line.
bool does_work(const struct flow *flow, LLVMValueRef instruction);

// NULL unless the function is a traced coroutine or a part of one.
LLVMAttributeRef descriptor_attribute(LLVMValueRef function);

#endif
