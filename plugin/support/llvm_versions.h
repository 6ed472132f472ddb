// Every difference between the supported LLVM versions.
#ifndef COINSTR_LLVM_VERSIONS_H
#define COINSTR_LLVM_VERSIONS_H

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Attributes.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

inline llvm::Attribute uncapturedAttribute(llvm::LLVMContext &context) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::Attribute::getWithCaptureInfo(context, llvm::CaptureInfo::none());
#else
  return llvm::Attribute::get(context, llvm::Attribute::NoCapture);
#endif
}

inline bool mayBeCaptured(const llvm::Value *pointer) {
#if LLVM_VERSION_MAJOR >= 21
  return llvm::PointerMayBeCaptured(pointer, /*ReturnCaptures=*/true);
#else
  return llvm::PointerMayBeCaptured(pointer, /*ReturnCaptures=*/true, /*StoreCaptures=*/true);
#endif
}

#endif
