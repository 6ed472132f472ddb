// Every way to start and to end counts as finished, cancelled or live.
// DEFINE: %{check} = %instrument %s %runtime -o app; rm -f trace; \
// DEFINE:   COINSTR_OPTIONS=output=trace ./app | %python -m compare_ledger trace; \
// DEFINE:   %python -m show_counts trace | FileCheck %s
// RUN: %clangxx -g -O0 %{check}
// RUN: %clangxx -g -O2 %{check}

#include "ledger.h"

using namespace ledger;

// CHECK: function never_started() {{.*}} created=1 finished=0 cancelled=1 live=0 slices=1
Coroutine<lazy> never_started() {
  co_return;
}

// CHECK: function frees_itself() {{.*}} created=1 finished=1 cancelled=0 live=0 slices=1
Coroutine<detached> frees_itself() {
  co_return;
}

// One is drained, and one dropped after its second value.
// CHECK: function generator() {{.*}} created=2 finished=1 cancelled=1 live=0 slices=8
Coroutine<lazy> generator() {
  // CHECK: yield lifetimes.cpp:[[#@LINE+2]]:5 resumes=4 declined=0 hops=0 waiting=0
  for (int i = 0; i < 3; ++i)
    co_yield i;
}

// CHECK: function made_by_destructor() {{.*}} created=2 finished=2 cancelled=0 live=0 slices=2
Coroutine<detached> made_by_destructor() {
  co_return;
}

struct Cleanup {
  ~Cleanup() { made_by_destructor(); }
};

// Running the destructors of a suspended frame is no slice of it.
// CHECK: function inner() {{.*}} created=2 finished=0 cancelled=2 live=0 slices=4
Coroutine<lazy> inner() {
  Cleanup cleanup;
  co_await std::suspend_always{};
}

// CHECK: function outer() {{.*}} created=2 finished=0 cancelled=2 live=0 slices=2
Coroutine<eager> outer() {
  co_await inner();
}

// CHECK: function fails() {{.*}} created=1 finished=1 cancelled=0 live=0 slices=1
Coroutine<eager> fails() {
  throw Failure{};
  co_return;
}

// CHECK: function fails_outward() {{.*}} created=1 finished=1 cancelled=0 live=0 slices=2
Coroutine<rethrowing> fails_outward() {
  throw Failure{};
  co_return;
}

// CHECK: function finished_but_kept() {{.*}} created=1 finished=1 cancelled=0 live=1 slices=1
Coroutine<eager> finished_but_kept() {
  co_return;
}

// CHECK: function forgotten() {{.*}} created=1 finished=0 cancelled=0 live=1 slices=1
Coroutine<detached> forgotten() {
  // CHECK: await lifetimes.cpp:[[#@LINE+1]]:3 resumes=0 declined=0 hops=0 waiting=1
  co_await std::suspend_always{};
}

int main() {
  never_started();
  frees_itself();
  for (auto drained = generator(); !drained.done();)
    drained.step();
  {
    auto dropped = generator();
    dropped.step();
    dropped.step();
  }
  outer();
  auto frame = outer().release();
  on_new_thread([frame] { frame.destroy(); });
  fails();
  auto thrower = fails_outward().release();
  try {
    thrower.resume();
    return 1;
  } catch (Failure) {
    thrower.destroy();
  }
  finished_but_kept().release();
  forgotten();
  ledger::print();
}
