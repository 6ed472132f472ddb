// Every difference between the supported LLVM versions.
#ifndef COINSTR_LLVM_VERSIONS_H
#define COINSTR_LLVM_VERSIONS_H

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#endif
