#include "support/llvm_extras.h"

#include "support/llvm_versions.h"

#include <cxxabi.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemAlloc.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace {

std::string adopt(char *text) {
  std::string copy = text ? text : "";
  free(text);
  return copy;
}

char *release(StringRef text) {
  auto *copy = static_cast<char *>(coinstr_allocate(text.size() + 1, 1));
  llvm::copy(text, copy);
  return copy;
}

// LLVM's demangler fails on some generic lambdas, as the C++ library's does on constraints.
std::string demangleOtherwise(const char *symbol) {
  char *name = StringRef(symbol).starts_with("_Z")
                   ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr)
                   : nullptr;
  return name ? adopt(name) : symbol;
}

} // namespace

void *coinstr_allocate(size_t count, size_t size) {
  return safe_calloc(count, size);
}

uint64_t coinstr_hash(uint64_t seed, const void *bytes, size_t size) {
  const uint64_t parts[] = {seed, xxh3_64bits({static_cast<const uint8_t *>(bytes), size})};
  return xxh3_64bits({reinterpret_cast<const uint8_t *>(parts), sizeof parts});
}

char *coinstr_demangle(const char *symbol, coinstr_name_part part) {
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol) || !demangler.isFunction())
    return release(part == COINSTR_NAME_SCOPE ? "" : demangleOtherwise(symbol));
  if (part == COINSTR_NAME_SCOPE)
    return release(adopt(demangler.getFunctionDeclContextName(nullptr, nullptr)));
  std::string name = adopt(demangler.getFunctionName(nullptr, nullptr));
  if (part == COINSTR_NAME_QUALIFIED)
    return release(name);
  name += adopt(demangler.getFunctionParameters(nullptr, nullptr));
  const std::string whole = adopt(demangler.finishDemangle(nullptr, nullptr));
  const StringRef qualifiers = StringRef(whole).split(name).second.split(" requires ").first;
  return release(demangler.hasFunctionQualifiers() ? name + qualifiers.str() : name);
}

char *coinstr_source_path(LLVMValueRef value) {
  unsigned fileSize = 0;
  unsigned directorySize = 0;
  const char *file = LLVMGetDebugLocFilename(value, &fileSize);
  const char *directory = LLVMGetDebugLocDirectory(value, &directorySize);
  if (!fileSize)
    return nullptr;
  SmallString<256> path(StringRef(directory, *file == '/' ? 0 : directorySize));
  sys::path::append(path, StringRef(file, fileSize));
  sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return release(path);
}

void coinstr_warn(LLVMValueRef function, const char *message) {
  const Function &subject = *unwrap<Function>(function);
  subject.getContext().diagnose(
      DiagnosticInfoUnsupported(subject, message, subject.getSubprogram(), DS_Warning));
}

LLVMBasicBlockRef coinstr_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
  return wrap(SplitBlockPredecessors(unwrap(to), unwrap(from), ".coinstr"));
}

LLVMBasicBlockRef coinstr_switch_target(LLVMValueRef dispatch, uint64_t value) {
  auto &subject = *unwrap<SwitchInst>(dispatch);
  auto *type = cast<IntegerType>(subject.getCondition()->getType());
  return wrap(subject.findCaseValue(ConstantInt::get(type, value))->getCaseSuccessor());
}

coinstr_edge *coinstr_back_edges(LLVMValueRef function, size_t *count) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> found;
  FindFunctionBackedges(*unwrap<Function>(function), found);
  auto *edges = static_cast<coinstr_edge *>(coinstr_allocate(found.size(), sizeof(coinstr_edge)));
  *count = 0;
  for (auto [from, to] : found)
    edges[(*count)++] = {wrap(from), wrap(to)};
  return edges;
}

bool coinstr_is_instant_intrinsic(LLVMValueRef call) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(unwrap(call));
  return intrinsic && (intrinsic->isAssumeLikeIntrinsic() ||
                       intrinsic->getIntrinsicID() == Intrinsic::returnaddress ||
                       intrinsic->hasFnAttr(Attribute::Speculatable));
}

bool coinstr_has_final_body(LLVMValueRef function) {
  const Function &subject = *unwrap<Function>(function);
  return subject.hasExactDefinition() && subject.isDSOLocal() && !subject.isPresplitCoroutine();
}

bool coinstr_may_fault(LLVMValueRef instruction) {
  Instruction &subject = *unwrap<Instruction>(instruction);
  if (const Value *address = getLoadStorePointerOperand(&subject))
    return !isDereferenceablePointer(address, getLoadStoreType(&subject),
                                     subject.getModule()->getDataLayout());
  return subject.isIntDivRem();
}

bool coinstr_synchronises(LLVMValueRef instruction) {
  const Instruction &subject = *unwrap<Instruction>(instruction);
  return subject.isAtomic() || subject.isVolatile();
}

bool coinstr_targets_aarch64(LLVMModuleRef module) {
  return Triple(unwrap(module)->getTargetTriple()).isAArch64();
}

void coinstr_erase_if_unused(LLVMValueRef value) {
  RecursivelyDeleteTriviallyDeadInstructions(unwrap(value));
}

void coinstr_mark_uncaptured(LLVMValueRef function, unsigned parameter) {
  Function &subject = *unwrap<Function>(function);
  subject.addParamAttr(parameter, Attribute::ReadOnly);
  subject.addParamAttr(parameter, uncapturedAttribute(subject.getContext()));
}

LLVMValueRef coinstr_local_under(LLVMValueRef address) {
  Value *pointer = unwrap(address);
  if (auto *frozen = dyn_cast<FreezeInst>(pointer))
    pointer = frozen->getOperand(0);
  return wrap(dyn_cast<AllocaInst>(getUnderlyingObject(pointer)));
}

bool coinstr_may_be_based_on(LLVMValueRef value, LLVMValueRef pointer) {
  if (!value || !unwrap(value)->getType()->isPointerTy())
    return false;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(unwrap(value), objects, nullptr, /*MaxLookup=*/0);
  return is_contained(objects, unwrap(pointer));
}

bool coinstr_may_be_captured(LLVMValueRef local) {
  return mayBeCaptured(unwrap(local));
}

bool coinstr_has_effects(LLVMValueRef instruction) {
  return unwrap<Instruction>(instruction)->mayHaveSideEffects();
}

bool coinstr_may_reach(LLVMValueRef from, LLVMValueRef to) {
  return isPotentiallyReachable(unwrap<Instruction>(from), unwrap<Instruction>(to));
}

bool coinstr_inline(LLVMValueRef call) {
  InlineFunctionInfo info;
  return InlineFunction(*unwrap<CallBase>(call), info).isSuccess();
}
