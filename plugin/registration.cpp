// Puts the passes into Clang's pipeline, and gives them names for opt.
#include "pass.h"
#include "support/llvm_versions.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace {

template <bool (*Run)(LLVMModuleRef)> struct CoinstrPass : PassInfoMixin<CoinstrPass<Run>> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) {
    return Run(wrap(&module)) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

struct FreeLocalFrames : PassInfoMixin<FreeLocalFrames> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager & /*analyses*/) {
    return coinstr_free_local_frames(wrap(&function)) ? PreservedAnalyses::none()
                                                      : PreservedAnalyses::all();
  }
};

using Instrument = CoinstrPass<coinstr_instrument>;
using ShareReadings = CoinstrPass<coinstr_share_readings>;
using ProbeGuards = CoinstrPass<coinstr_probe_guards>;

template <typename Pass> void registerName(PassBuilder &builder, StringRef passName) {
  builder.registerPipelineParsingCallback(
      [passName](StringRef name, ModulePassManager &passes, auto /*inner*/) {
        if (name == passName)
          passes.addPass(Pass());
        return name == passName;
      });
}

void registerPasses(PassBuilder &builder) {
  builder.registerPipelineStartEPCallback([&builder](ModulePassManager &passes, auto...) {
    passes.addPass(Instrument());
    // Clang registers SanitizerCoverage after it loads plugins, but before it builds the
    // pipeline, so only a callback that is registered this late follows it.
    builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &last, auto...) { last.addPass(ProbeGuards()); });
  });
  // The last of these points in each round lies between the elision of frames and the splitting of
  // the coroutine that they are elided into.
  builder.registerPeepholeEPCallback(
      [](FunctionPassManager &passes, auto...) { passes.addPass(FreeLocalFrames()); });
  builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &passes, OptimizationLevel level, auto...) {
        if (level != OptimizationLevel::O0)
          passes.addPass(ShareReadings());
      });
  registerName<Instrument>(builder, "coinstr");
  registerName<ShareReadings>(builder, "coinstr-share-readings");
  registerName<ProbeGuards>(builder, "coinstr-guards");
}

} // namespace

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT PassPluginLibraryInfo llvmGetPassPluginInfo() {
  PassPluginLibraryInfo info{};
  info.APIVersion = LLVM_PLUGIN_API_VERSION;
  info.PluginName = "coinstr";
  info.PluginVersion = LLVM_VERSION_STRING;
  info.RegisterPassBuilderCallbacks = registerPasses;
  return info;
}
