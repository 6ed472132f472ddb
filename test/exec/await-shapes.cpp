// Each thing that await_suspend can do counts as a resume, as declined, or as nothing.
// DEFINE: %{check} = %instrument %s %runtime -o app; rm -f trace; \
// DEFINE:   COINSTR_OPTIONS=output=trace ./app | %python -m compare_ledger trace; \
// DEFINE:   %python -m show_counts trace | FileCheck %s
// RUN: %clangxx -g -O0 %{check}
// RUN: %clangxx -g -O2 %{check}

#include "awaiters.h"
#include "ledger.h"

using namespace awaiters;
using namespace ledger;

// CHECK: coroutines created=7 finished=6 cancelled=1 live=0

// CHECK: function ready() await-shapes.cpp:[[#@LINE+1]] {{.*}} slices=1
Coroutine<eager> ready() {
  co_await std::suspend_never{};
  co_await ReadyIf(opaque(true));
}

// CHECK-NEXT: function suspends() {{.*}} slices=5
Coroutine<eager> suspends() {
  // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+1]]:3 resumes=1 declined=0 {{.*}}suspend_always
  co_await std::suspend_always{};
  // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+2]]:5 resumes=2 declined=3 {{.*}}SuspendIf
  for (int i = 0; i < 5; ++i)
    co_await SuspendIf(opaque(i) % 2);
  // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+1]]:3 resumes=1 declined=0 {{.*}}TransferTo
  co_await TransferTo(std::noop_coroutine());
}

// CHECK-NEXT: function target() {{.*}} slices=2
// CHECK-NEXT: initial {{.*}} resumes=1 declined=0
Coroutine<lazy> target() {
  co_return;
}

// CHECK-NEXT: function transfers() {{.*}} slices=6
Coroutine<eager> transfers() {
  // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+1]]:3 resumes=1 declined=0
  co_await target();
  // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+2]]:5 resumes=4 declined=0
  for (int i = 0; i < 4; ++i)
    co_await TransferToSelf{};
}

// CHECK-NEXT: function throws() {{.*}} slices=2
Coroutine<eager> throws() {
  try {
    // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+1]]:5 resumes=0 declined=1
    co_await ThrowInSuspend<void>{};
  } catch (int) {
  }
  try {
    // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+1]]:5 resumes=0 declined=1
    co_await ThrowInSuspend<Handle>{};
  } catch (int) {
  }
  try {
    // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+1]]:5 resumes=1 declined=0
    co_await ThrowInResume{};
  } catch (int) {
  }
  // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+1]]:3 resumes=0 declined=1
  co_await ThrowInSuspend<bool>{};
}

// The frame is gone by the time either await_suspend returns.
// CHECK-NEXT: function resumes_itself() {{.*}} finished=1 cancelled=0 live=0 slices=3
Coroutine<detached> resumes_itself() {
  // CHECK-NEXT: await await-shapes.cpp:[[#@LINE+2]]:5 resumes=2 declined=0
  for (int i = 0; i < 2; ++i)
    co_await ResumeInline{};
}

// CHECK-NEXT: function destroys_itself() {{.*}} finished=0 cancelled=1 live=0 slices=1
// CHECK-NEXT: thread
Coroutine<detached> destroys_itself() {
  co_await DestroyInline{};
}

int main() {
  ready();
  for (auto coroutine = suspends(); !coroutine.done();)
    coroutine.resume();
  transfers();
  throws();
  resumes_itself();
  destroys_itself();
  ledger::print();
}
