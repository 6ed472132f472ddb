#include "coroutines/awaiter.h"

#include "support/llvm_extras.h"
#include "support/names.h"

#include <llvm-c/Target.h>
#include <string.h>

enum { POINTER_BYTES = 8 };

struct offsets {
  uint64_t at[AWAITER_POINTERS];
  unsigned count;
};

// NULL for a virtual await_suspend. The last match, since its argument may be converted first.
static LLVMValueRef find_method_call(const struct suspension *suspension) {
  LLVMValueRef found = NULL;
  FOR_EACH_INSTRUCTION(instruction, suspension->wrapper) {
    if (strstr(ir_callee_name(instruction), "13await_suspend"))
      found = instruction;
  }
  return found;
}

// The type of an awaiter that is a temporary or a local variable, else NULL.
static LLVMTypeRef find_local_type(const struct suspension *suspension) {
  LLVMValueRef local = LLVMIsAAllocaInst(LLVMGetOperand(suspension->await_suspend, 0));
  LLVMTypeRef type = local ? LLVMGetAllocatedType(local) : NULL;
  return type && LLVMGetTypeKind(type) == LLVMStructTypeKind ? type : NULL;
}

char *awaiter_type(const struct suspension *suspension) {
  LLVMValueRef call = find_method_call(suspension);
  if (call)
    return readable_name(ir_callee_name(call), COINSTR_NAME_SCOPE);
  LLVMTypeRef type = find_local_type(suspension);
  const char *name = type ? LLVMGetStructName(type) : NULL;
  const char *dot = name ? strchr(name, '.') : NULL;
  return dot ? strndup(dot + 1, strcspn(dot + 1, ".")) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type's members nest.
static void find_pointer_fields(LLVMTargetDataRef layout, LLVMTypeRef type, uint64_t offset,
                                struct offsets *found) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMPointerTypeKind && offset % POINTER_BYTES == 0)
    found->at[found->count++] = offset;
  LLVMTypeRef element = kind == LLVMArrayTypeKind ? LLVMGetElementType(type) : NULL;
  for (unsigned i = 0; element && i < LLVMGetArrayLength2(type) && i < AWAITER_POINTERS &&
                       found->count < AWAITER_POINTERS;
       i++)
    find_pointer_fields(layout, element, offset + i * LLVMABISizeOfType(layout, element), found);
  unsigned fields = kind == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : 0;
  for (unsigned i = 0; i < fields && found->count < AWAITER_POINTERS; i++)
    find_pointer_fields(layout, LLVMStructGetTypeAtIndex(type, i),
                        offset + LLVMOffsetOfElement(layout, type, i), found);
}

static uint64_t this_attribute(LLVMValueRef call, const char *name) {
  LLVMAttributeRef attribute =
      LLVMGetCallSiteEnumAttribute(call, 1, LLVMGetEnumAttributeKindForName(name, strlen(name)));
  return attribute ? LLVMGetEnumAttributeValue(attribute) : 0;
}

// An awaiter reached by reference has no type in the IR, but its method's `this` has a size.
static void find_words(const struct suspension *suspension, struct offsets *found) {
  LLVMValueRef call = find_method_call(suspension);
  if (!call || LLVMGetNumArgOperands(call) < 2 || this_attribute(call, "align") < POINTER_BYTES)
    return;
  uint64_t words = this_attribute(call, "dereferenceable") / POINTER_BYTES;
  for (; found->count < words && found->count < AWAITER_POINTERS; found->count++)
    found->at[found->count] = (uint64_t)found->count * POINTER_BYTES;
}

static LLVMValueRef load_word(const struct ir *ir, LLVMValueRef awaiter, uint64_t offset) {
  // Loaded as a pointer: an integer load would make the optimiser lose track of the handle.
  return LLVMBuildFreeze(ir->builder, ir_peek_at(ir, ir->pointer, awaiter, ir_i64(ir, offset)), "");
}

// Bits that are clear in any aligned user address. On AArch64 the top byte may hold a tag, as
// HWASan and memory tagging put there.
static uint64_t bits_of_no_pointer(const struct ir *ir) {
  return coinstr_targets_aarch64(ir->module) ? 0x00ff000000000007 : 0xffff000000000007;
}

// Keeps the user's data out of the trace.
static LLVMValueRef only_if_pointer(const struct ir *ir, LLVMValueRef word) {
  LLVMValueRef bits = LLVMBuildPtrToInt(ir->builder, word, ir->i64, "");
  LLVMValueRef stray_bits = LLVMBuildAnd(ir->builder, bits, ir_i64(ir, bits_of_no_pointer(ir)), "");
  return LLVMBuildSelect(ir->builder, LLVMBuildIsNull(ir->builder, stray_bits, ""), word,
                         LLVMConstNull(ir->pointer), "");
}

void load_awaiter_pointers(const struct ir *ir, const struct suspension *suspension,
                           LLVMValueRef pointers[AWAITER_POINTERS]) {
  struct offsets found = {0};
  LLVMTypeRef type = find_local_type(suspension);
  if (type)
    find_pointer_fields(LLVMGetModuleDataLayout(ir->module), type, 0, &found);
  else
    find_words(suspension, &found);
  LLVMValueRef awaiter = LLVMGetOperand(suspension->await_suspend, 0);
  for (unsigned i = 0; i < AWAITER_POINTERS; i++)
    pointers[i] = LLVMConstNull(ir->pointer);
  for (unsigned i = 0; i < found.count; i++) {
    LLVMValueRef word = load_word(ir, awaiter, found.at[i]);
    pointers[i] = type ? word : only_if_pointer(ir, word);
  }
}
