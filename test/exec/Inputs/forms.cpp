// Coroutines in every form that C++ has, for the tests of build modes.
#include "forms.h"

using namespace ledger;

// CHECK: coroutines created=11 finished=11 cancelled=0 live=0
// CHECK-DAG: function shop::in_header() forms.h:9 created=4 finished=4 {{.*}} slices=12
// CHECK-DAG: await forms.h:10:3 resumes=0 declined=4 {{.*}}awaiters::SuspendIf
// CHECK-DAG: await forms.h:11:3 resumes=4 declined=0 {{.*}}awaiters::TransferToSelf
// CHECK-DAG: function shop::constrained<int>({{.*}} forms.h:16 created=2 finished=2
// CHECK-DAG: function shop::constrained<double>({{.*}} forms.h:16 created=1 finished=1
// CHECK-DAG: function shop::elsewhere() forms-elsewhere.cpp:3 created=1 finished=1

namespace shop {
struct Till {
  // CHECK-DAG: function shop::Till::member(int){{.*}} forms.cpp:[[#@LINE+1]] created=1
  Coroutine<lazy> member(int) const {
    co_await constrained(1);
    co_await constrained(1.0);
  }
};
} // namespace shop

namespace {
// CHECK-DAG: function (anonymous namespace)::hops() forms.cpp:[[#@LINE+1]] created=1
Coroutine<eager> hops() {
  // CHECK-DAG: yield forms.cpp:[[#@LINE+2]]:5 resumes=6 declined=0 hops=4
  for (int i = 0; i < 6; ++i)
    co_yield i;
}
} // namespace

int main() {
  // CHECK-DAG: function main::{{.*}}operator()(){{.*}} forms.cpp:[[#@LINE+1]] created=1
  auto lambda = []() -> Coroutine<eager> {
    shop::Till till;
    co_await till.member(1);
    co_await shop::elsewhere();
  };
  lambda();
  {
    auto traveller = hops();
    for (int i = 0; i < 2; ++i) {
      traveller.step();
      on_new_thread([&] { traveller.step(); });
      traveller.step();
    }
  }
  ledger::print();
}
