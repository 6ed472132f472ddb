// LLVM's demangler cannot read every name that Clang gives to a generic lambda.
// RUN: %clangxx -g %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app
// RUN: %python -m show_counts trace | FileCheck %s

#include "ledger.h"

int main() {
  // CHECK: function main::{{.*}}operator()<double>(double){{.*}} generic-lambda.cpp:[[#@LINE+2]] created=1
  // CHECK: function main::{{.*}}operator()<int>(int){{.*}} generic-lambda.cpp:[[#@LINE+1]] created=2
  auto generic = [](auto) -> ledger::Coroutine<ledger::detached> { co_return; };
  generic(1.0);
  generic(1);
  generic(2);
}
