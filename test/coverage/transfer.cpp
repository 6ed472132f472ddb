// With guards, symmetric transfer still takes no stack, and probes still share clock readings.
// RUN: for flags in -O0 -O2 "-O2 -flto=thin -fuse-ld=lld"; do \
// RUN:   %clangxx -g $flags %{guards} %instrument %s %runtime -o app; \
// RUN:   (ulimit -s 256; COINSTR_OPTIONS=output=trace:history=0 ./app); \
// RUN:   %{calls} trace | FileCheck %s; rm trace; \
// RUN: done
// RUN: probes() { %clangxx -O2 "$@" %instrument -S -emit-llvm %s -o - | grep -oE 'call .*@__coinstr_v2_(create|suspend|resume|finish|parked|destroy|yield)[a-z_]*\(i64 [0-9%%]' | sed 's/.*@//'; }
// RUN: probes > without
// RUN: grep -q 'i64 0' without
// RUN: probes %{guards} | diff - without

#include "Inputs/counted.h"
#include "task.h"

// CHECK: count_step transfer.cpp:[[#@LINE+1]] under step: 100000
COUNTED(count_step)

__attribute__((noinline)) Task<> step() {
  count_step();
  co_return;
}

Task<> loop() {
  for (int i = 0; i < 100000; ++i)
    co_await step();
}

int main() {
  loop().resume();
}
