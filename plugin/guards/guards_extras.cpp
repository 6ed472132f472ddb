#include "guards/guards_extras.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

LLVMMetadataRef coinstr_nameable_location(LLVMMetadataRef location) {
  const auto *at = cast_or_null<DILocation>(unwrap(location));
  while (at && at->getInlinedAt()) {
    const DICompileUnit *unit = at->getScope()->getSubprogram()->getUnit();
    if (!at->getSubprogramLinkageName().starts_with("_Z") &&
        (!unit || unit->getEmissionKind() != DICompileUnit::FullDebug))
      at = at->getInlinedAt();
    else
      break;
  }
  return wrap(at);
}

const char *coinstr_location_symbol(LLVMMetadataRef location, size_t *size) {
  const StringRef name = unwrap<DILocation>(location)->getSubprogramLinkageName();
  *size = name.size();
  return name.empty() ? "" : name.data();
}

LLVMValueRef coinstr_find_function(LLVMModuleRef module, const char *name, size_t size) {
  return wrap(unwrap(module)->getFunction({name, size}));
}

LLVMValueRef coinstr_block_start(LLVMBasicBlockRef block) {
  return wrap(&*unwrap(block)->getFirstInsertionPt());
}

void coinstr_add_constructor(LLVMValueRef function, int priority) {
  auto *constructor = unwrap<Function>(function);
  appendToGlobalCtors(*constructor->getParent(), constructor, priority, constructor);
}

void coinstr_keep_globals(LLVMModuleRef module, LLVMValueRef *globals, size_t count,
                          LLVMBool from_linker) {
  const ArrayRef<GlobalValue *> values(unwrap<GlobalValue>(globals, count), count);
  (from_linker ? appendToUsed : appendToCompilerUsed)(*unwrap(module), values);
}
