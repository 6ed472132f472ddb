// Hits before libc has an environment start no trace under the wrong name: they count as lost.
// RUN: %clang -g -O0 %{guards} %instrument -c %s -o early.o
// RUN: for runtime in "%runtime" "%shared_runtime"; do \
// RUN:   %clang early.o $runtime -o app; \
// RUN:   rm -f trace; COINSTR_OPTIONS=output=trace ./app; \
// RUN:   %coinstr coverage trace | FileCheck %s; \
// RUN: done
// RUN: not ls coinstr.*.trace
// CHECK: Incomplete: 1 guard hit was not counted

static void before_libc(void) {}

__attribute__((section(".preinit_array"), used)) static void (*const preinit)(void) = before_libc;

int main(void) {}
