// The last pass: puts a probe beside each call that -fsanitize-coverage=trace-pc-guard has added.
// The calls stay, for whoever else defines them.
#include "coroutines/shape.h"
#include "guards/guards_extras.h"
#include "guards/guards_flow.h"
#include "guards/guards_loader.h"
#include "guards/guards_spots.h"
#include "pass.h"
#include "support/probe_effects.h"

#include <string.h>

enum { NO_SPOT = ~0U };

struct function {
  const struct ir *ir;
  const struct flow *flow;
  struct spots spots;
  LLVMValueRef owner; // The descriptor of the coroutine whose code this is.
  bool is_part;
  LLVMValueRef wrapped; // If this is an await_suspend's wrapper, which repeats the await's line.
};

// The coroutine whose await_suspend a function wraps, or NULL. Only its name tells.
static LLVMValueRef find_wrapped(const struct ir *ir, LLVMValueRef function) {
  const char *symbol = ir_name(function);
  const char *suffix = strstr(symbol, WRAPPER_SUFFIX);
  return suffix ? coinstr_find_function(ir->module, symbol, (size_t)(suffix - symbol)) : NULL;
}

// Destroying a frame is the destroyer's work.
static LLVMValueRef find_owner(const struct ir *ir, LLVMValueRef function) {
  const char *suffix = part_suffix(ir_name(function));
  LLVMAttributeRef attribute = descriptor_attribute(function);
  if (!attribute || (suffix && !strstr(suffix, ".resume")))
    return NULL;
  unsigned size = 0;
  return LLVMGetNamedGlobal(ir->module, LLVMGetStringAttributeValue(attribute, &size));
}

static LLVMMetadataRef location_of(LLVMValueRef instruction) {
  LLVMMetadataRef location = coinstr_nameable_location(LLVMInstructionGetDebugLoc(instruction));
  return location && LLVMDILocationGetLine(location) ? location : NULL;
}

// For a block that does no line's work: any that it has, or else one from which it is reached.
static LLVMMetadataRef nearby_location(LLVMBasicBlockRef block) {
  FOR_EACH_IN_BLOCK(instruction, block) {
    if (location_of(instruction))
      return location_of(instruction);
  }
  FOR_EACH_USE(use, LLVMBasicBlockAsValue(block)) {
    for (LLVMValueRef at = LLVMIsAInstruction(LLVMGetUser(use)); at;
         at = LLVMGetPreviousInstruction(at))
      if (location_of(at))
        return location_of(at);
  }
  return NULL;
}

static bool is_same_line(const struct coinstr_spot_descriptor *a,
                         const struct coinstr_spot_descriptor *b) {
  return a->line == b->line && a->function == b->function && a->file == b->file;
}

// A block's spots form a chain, in which each implies the one before.
static void add_to_chain(struct spots *spots, struct block *block,
                         struct coinstr_spot_descriptor spot) {
  spot.implies = block->last_spot == NO_SPOT ? 0 : spots->count - block->last_spot;
  block->last_spot = spots_add(spots, spot);
}

// `head` is left out, and the calls that inlined code came from are put in.
static void add_lines(struct function *function, struct block *block,
                      const struct coinstr_spot_descriptor *head) {
  struct spots *spots = &function->spots;
  unsigned first = spots->count;
  FOR_EACH_IN_BLOCK(instruction, block->block) {
    if (function->wrapped || !does_work(function->flow, instruction))
      continue;
    for (LLVMMetadataRef at = coinstr_nameable_location(LLVMInstructionGetDebugLoc(instruction));
         at; at = coinstr_nameable_location(LLVMDILocationGetInlinedAt(at))) {
      struct coinstr_spot_descriptor spot = spots_locate(spots, at);
      spot.flags = COINSTR_GUARD_LINE;
      bool is_known = !spot.line || (head && head->flags && is_same_line(&spot, head));
      for (unsigned i = spots->count; !is_known && i-- > first;)
        is_known = is_same_line(&spot, &spots->items[i]);
      if (!is_known)
        add_to_chain(spots, block, spot);
    }
  }
}

// The spot that a block's probe counts.
static struct coinstr_spot_descriptor locate_head(struct function *function,
                                                  const struct block *block, bool is_entry) {
  // An entry's guard has the function's first line, even where the body starts with inlined code.
  LLVMMetadataRef location = is_entry ? location_of(block->guard) : NULL;
  FOR_EACH_IN_BLOCK(instruction, block->block) {
    if (!location && does_work(function->flow, instruction))
      location = location_of(instruction);
  }
  struct coinstr_spot_descriptor head =
      spots_locate(&function->spots, location ? location : nearby_location(block->block));
  if (location && !function->wrapped && !(is_entry && function->is_part))
    head.flags = COINSTR_GUARD_LINE;
  return head;
}

static void probe_spot(const struct function *function, const char *probe, LLVMValueRef before,
                       unsigned spot) {
  ir_build_before(function->ir, before);
  IR_CALL_PROBE(function->ir, probe, NULL, function->spots.descriptor, ir_i32(function->ir, spot));
}

static void probe_block(struct function *function, struct block *block, bool is_entry) {
  struct coinstr_spot_descriptor head = locate_head(function, block, is_entry);
  add_lines(function, block, &head);
  head.flags |= block->guard ? COINSTR_GUARD_REAL : 0;
  // A wrapper vanishes when its coroutine is split, if that is still to come.
  if (is_entry && !(function->wrapped && is_coroutine(function->wrapped)))
    head.flags |= COINSTR_GUARD_ENTRY | (function->is_part ? COINSTR_GUARD_PART : 0);
  head.flags |= function->owner && block->depth <= 1 ? COINSTR_GUARD_OWNED : 0;
  add_to_chain(&function->spots, block, head);
  // A coroutine's own events tell when it is entered.
  bool has_event = is_entry && !function->is_part && !function->owner;
  probe_spot(function, has_event ? "hit_entry" : "hit",
             block->guard ? block->guard : coinstr_block_start(block->block), block->last_spot);
}

// Under ThinLTO, Clang 22 splits a coroutine only in the linker, so its parts have no guards at
// their starts. The probes that they will hold stand in, for the sake of the order file.
static void probe_future_part(struct function *function, LLVMValueRef probe, const char *suffix) {
  struct coinstr_spot_descriptor spot = spots_locate(&function->spots, NULL);
  spot.symbol = spots_symbol(&function->spots, suffix);
  spot.flags = COINSTR_GUARD_ENTRY | COINSTR_GUARD_PART;
  probe_spot(function, "hit", probe, spots_add(&function->spots, spot));
}

static void follow_probes(struct function *function, LLVMValueRef code) {
  bool is_unsplit = is_coroutine(code);
  FOR_EACH_INSTRUCTION(instruction, code) {
    if ((probe_effects(instruction) & (PROBE_SUSPENDS | PROBE_CREATES)) == PROBE_SUSPENDS) {
      ir_build_before(function->ir, instruction);
      IR_CALL_PROBE(function->ir, "hit_await", NULL, LLVMGetOperand(instruction, 1),
                    LLVMGetOperand(instruction, 2));
    } else if (is_unsplit && IR_IS_PROBE(instruction, "resume")) {
      probe_future_part(function, instruction, ".resume");
    } else if (is_unsplit && IR_IS_PROBE(instruction, "destroy")) {
      probe_future_part(function, instruction, ".destroy");
    }
  }
}

static void instrument(const struct ir *ir, LLVMValueRef code, const struct flow *flow) {
  LLVMValueRef wrapped = find_wrapped(ir, code);
  struct function function = {.ir = ir,
                              .flow = flow,
                              .wrapped = wrapped,
                              .spots = spots_open(ir, code, flow->entry->guard),
                              .owner = find_owner(ir, wrapped ? wrapped : code),
                              .is_part = part_suffix(ir_name(code))};
  if (function.owner && flow->is_optimised) // Otherwise no other coroutine is inlined into it.
    find_depths(flow);
  for (struct block *block = flow->blocks; block < flow->blocks + flow->count; block++) {
    block->last_spot = block->parent ? block->parent->last_spot : NO_SPOT;
    if (block->counting == BY_SUCCESSORS)
      add_lines(&function, block, NULL);
    else if (block->counting != NOT_COUNTED)
      probe_block(&function, block, block == flow->entry);
  }
  follow_probes(&function, code);
  function.spots.items[0].flags |= COINSTR_GUARD_FIRST;
  spots_emit(ir, &function.spots, function.owner);
}

bool coinstr_probe_guards(LLVMModuleRef module) {
  if (!LLVMGetNamedFunction(module, "__sanitizer_cov_trace_pc_guard"))
    return false;
  struct ir ir = ir_open(module);
  bool changed = false;
  FOR_EACH_FUNCTION(function, module) {
    struct flow flow;
    if (!find_flow(function, &flow))
      continue;
    if (ir_claim(&ir, function, "coinstr-guards")) {
      instrument(&ir, function, &flow);
      changed = true;
    }
    free_flow(&flow);
  }
  if (changed)
    emit_guard_loader(&ir);
  ir_close(&ir);
  return changed;
}
