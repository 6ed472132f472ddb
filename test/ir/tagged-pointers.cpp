// A word of an awaiter whose type is unknown is kept only if it can be a pointer. On AArch64 that
// includes one with a tag in its top byte.
// RUN: mask() { %clangxx --target=$1-linux-gnu %instrument -S -emit-llvm %s -o - \
// RUN:   | grep -A1 ptrtoint | sed -n 's/.* = and i64 %%[0-9]*, //p' | sort -u | xargs printf '%%016x\n'; }
// RUN: %if x86_64 %{ test $(mask x86_64) = ffff000000000007 %}
// RUN: test $(mask aarch64) = 00ff000000000007
#include "task.h"

struct Awaiter {
  bool await_ready();
  void await_suspend(std::coroutine_handle<>);
  void await_resume();
  void *pointer;
};

Detached waits(Awaiter &awaiter) {
  co_await awaiter;
}
