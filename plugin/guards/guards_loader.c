#include "guards/guards_loader.h"

#include "guards/guards_extras.h"
#include "guards/guards_spots.h"
#include "support/llvm_extras.h"

#include <llvm-c/Comdat.h>
#include <stdlib.h>
#include <string.h>

#define LOADER_NAME COINSTR_PROBE_PREFIX "guard_loader"

// After the constructors of the sanitizers, and before all of the program's.
enum { LOADER_PRIORITY = 3 };

struct globals {
  LLVMValueRef *items;
  unsigned count;
};

static bool is_code_descriptor(LLVMValueRef global) {
  const char *section = LLVMGetSection(global);
  return section && strcmp(section, COINSTR_CODE_SECTION) == 0;
}

// A call's descriptor has one site, and a coroutine's more.
static bool is_coroutine_descriptor(LLVMValueRef global) {
  return ir_starts_with(ir_name(global), "__coinstr_sites.") && LLVMGetInitializer(global) &&
         LLVMConstIntGetZExtValue(LLVMGetAggregateElement(LLVMGetInitializer(global), 1)) > 1;
}

static struct globals find_globals(const struct ir *ir, bool (*is_wanted)(LLVMValueRef)) {
  size_t capacity = 0;
  for (LLVMValueRef at = LLVMGetFirstGlobal(ir->module); at; at = LLVMGetNextGlobal(at))
    capacity++;
  struct globals found = {(LLVMValueRef *)coinstr_allocate(capacity, sizeof(LLVMValueRef)), 0};
  for (LLVMValueRef at = LLVMGetFirstGlobal(ir->module); at; at = LLVMGetNextGlobal(at))
    if (is_wanted(at))
      found.items[found.count++] = at;
  return found;
}

static void list_coroutines(const struct ir *ir) {
  struct globals coroutines = find_globals(ir, is_coroutine_descriptor);
  if (coroutines.count) {
    LLVMValueRef array = LLVMConstArray2(ir->pointer, coroutines.items, coroutines.count);
    LLVMValueRef list = add_private_global(ir, NULL, LLVMTypeOf(array), "__coinstr_coroutines");
    LLVMSetInitializer(list, array);
    LLVMSetSection(list, COINSTR_COROUTINES_SECTION);
    coinstr_keep_globals(ir->module, &list, 1, true);
  }
  free((void *)coroutines.items);
}

// The linker defines these for a section that exists.
static LLVMValueRef section_bound(const struct ir *ir, const char *name) {
  LLVMValueRef bound = LLVMAddGlobal(ir->module, ir->pointer, name);
  LLVMSetLinkage(bound, LLVMExternalWeakLinkage);
  LLVMSetVisibility(bound, LLVMHiddenVisibility);
  return bound;
}

static void add_loader(const struct ir *ir) {
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(ir->context), NULL, 0, false);
  LLVMValueRef loader = LLVMAddFunction(ir->module, LOADER_NAME, type);
  LLVMSetLinkage(loader, LLVMLinkOnceODRLinkage);
  LLVMSetVisibility(loader, LLVMHiddenVisibility);
  LLVMSetComdat(loader, LLVMGetOrInsertComdat(ir->module, LOADER_NAME));
  LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, loader, ""));
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  LLVMValueRef bounds[] = {section_bound(ir, "__start_" COINSTR_CODE_SECTION),
                           section_bound(ir, "__stop_" COINSTR_CODE_SECTION),
                           section_bound(ir, "__start_" COINSTR_COROUTINES_SECTION),
                           section_bound(ir, "__stop_" COINSTR_COROUTINES_SECTION)};
  ir_call_probe(ir, "load_guards", NULL, bounds, COUNT_OF(bounds));
  LLVMBuildRetVoid(ir->builder);
  coinstr_add_constructor(loader, LOADER_PRIORITY);
}

void emit_guard_loader(const struct ir *ir) {
  struct globals code = find_globals(ir, is_code_descriptor);
  coinstr_keep_globals(ir->module, code.items, code.count, false);
  free((void *)code.items);
  list_coroutines(ir);
  if (!LLVMGetNamedFunction(ir->module, LOADER_NAME))
    add_loader(ir);
}
