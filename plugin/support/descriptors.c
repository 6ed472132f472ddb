#include "support/descriptors.h"

#include "support/names.h"

#include <inttypes.h>
#include <llvm-c/Comdat.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 48 };

static uint64_t hash_text(uint64_t seed, const char *text) {
  return coinstr_hash(seed, text, text ? strlen(text) : 0);
}

// Globals are named after their content, so equal ones are found by name.
static void name_by_hash(char name[NAME_BYTES], const char *kind, uint64_t hash) {
  (void)snprintf(name, NAME_BYTES, "__coinstr_%s.%016" PRIx64, kind, hash);
}

static LLVMValueRef add_global(const struct ir *ir, const char *name, LLVMValueRef value) {
  LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(value), name);
  LLVMSetInitializer(global, value);
  return global;
}

LLVMValueRef emit_string(const struct ir *ir, const char *text) {
  if (!text)
    return LLVMConstNull(ir->pointer);
  char name[NAME_BYTES];
  name_by_hash(name, "text", hash_text(0, text));
  LLVMValueRef global = LLVMGetNamedGlobal(ir->module, name);
  if (global)
    return global;
  global = add_global(ir, name, LLVMConstStringInContext2(ir->context, text, strlen(text), false));
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(global, true);
  LLVMSetUnnamedAddress(global, LLVMGlobalUnnamedAddr);
  LLVMSetAlignment(global, 1);
  return global;
}

static LLVMValueRef describe_site(const struct ir *ir, const struct site *site, uint64_t *hash) {
  char *file = coinstr_source_path(site->located);
  uint32_t numbers[] = {site->kind, LLVMGetDebugLocLine(site->located),
                        LLVMIsAInstruction(site->located) ? LLVMGetDebugLocColumn(site->located)
                                                          : 0};
  *hash = coinstr_hash(hash_text(hash_text(*hash, file), site->awaiter), numbers, sizeof numbers);
  LLVMValueRef fields[] = {emit_string(ir, file), emit_string(ir, site->awaiter),
                           ir_i32(ir, numbers[0]), ir_i32(ir, numbers[1]), ir_i32(ir, numbers[2])};
  free(file);
  return LLVMConstStructInContext(ir->context, fields, COUNT_OF(fields), false);
}

// Without debug info, only the module tells apart static functions of one name.
static uint64_t hash_function(const struct ir *ir, LLVMValueRef function) {
  size_t size = 0;
  bool is_ambiguous =
      LLVMGetLinkage(function) == LLVMInternalLinkage && !LLVMGetDebugLocLine(function);
  uint64_t hash = hash_text(0, is_ambiguous ? LLVMGetSourceFileName(ir->module, &size) : "");
  return hash_text(hash, ir_name(function));
}

LLVMValueRef emit_descriptor(const struct ir *ir, LLVMValueRef function, const struct site *sites,
                             unsigned count, uint32_t promise_offset) {
  uint64_t hash = hash_function(ir, function);
  LLVMValueRef *described = (LLVMValueRef *)coinstr_allocate(count, sizeof(LLVMValueRef));
  for (unsigned i = 0; i < count; i++)
    described[i] = describe_site(ir, &sites[i], &hash);
  LLVMValueRef site_array = LLVMConstArray2(LLVMTypeOf(described[0]), described, count);
  free((void *)described);

  char name[NAME_BYTES];
  name_by_hash(name, "sites", hash);
  LLVMValueRef global = LLVMGetNamedGlobal(ir->module, name);
  if (global)
    return global;
  char *signature = readable_name(ir_name(function), COINSTR_NAME_SIGNATURE);
  LLVMValueRef fields[] = {ir_i32(ir, 0),
                           ir_i32(ir, count),
                           ir_i64(ir, hash),
                           emit_string(ir, signature),
                           ir_i32(ir, promise_offset),
                           ir_i32(ir, 0),
                           site_array};
  free(signature);
  global =
      add_global(ir, name, LLVMConstStructInContext(ir->context, fields, COUNT_OF(fields), false));
  // A comdat of its own: the function's may be discarded while inlined copies still point here.
  LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
  LLVMSetComdat(global, LLVMGetOrInsertComdat(ir->module, name));
  return global;
}
