// Every name begins with the qualified name, not with a return type.
// RUN: %clangxx %instrument -S -emit-llvm %s -o - | FileCheck %s

#include "task.h"

namespace shop {

// CHECK-DAG: c"shop::plain<int>(int)\00"
template <class T> Task<T> plain(T value) {
  co_return value;
}

// CHECK-DAG: c"shop::outer<int>(int)::'lambda'()::operator()() const\00"
template <class T> const Task<T> *outer(T) {
  []() -> Task<> { co_return; }();
  return nullptr;
}

struct Till {
  // CHECK-DAG: c"shop::Till::operator<(int) const::'lambda'()::operator()() const\00"
  bool operator<(int) const {
    []() -> Task<> { co_return; }();
    return true;
  }
  // CHECK-DAG: c"shop::Till::moved() &&\00"
  Task<> moved() && { co_return; }
};

} // namespace shop

// CHECK-DAG: c"unmangled\00"
Task<> unmangled() __asm__("unmangled");
Task<> unmangled() {
  co_return;
}

void use() {
  shop::plain(1);
  shop::outer(1);
  (void)(shop::Till() < 1);
  shop::Till().moved();
}
