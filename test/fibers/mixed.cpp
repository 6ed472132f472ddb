// C++20 coroutines on fibers, and fibers in coroutines.
// RUN: %clangxx -g -O0 %instrument %s %fibers %runtime -lboost_context -o app; %{check_counts}
// RUN: %clangxx -g -O2 %instrument %s %fibers %runtime -lboost_context -o app; %{check_counts}
// RUN: %python -m check_replay trace
// RUN: %coinstr dump --json trace | jq -e '.coroutines as $all | $all[] \
// RUN:   | select(.function | startswith("left_waiting")) | .created_by as $id \
// RUN:   | $all[] | select(.id == $id) | .function | startswith("starter")'
//
// Without the flags for fibers the program runs as well, and both it and its report say so.
// RUN: %clangxx -g -O2 -DUNSEEN %instrument %s %shared_runtime -lboost_context -o app
// RUN: COINSTR_OPTIONS=output=plain ./app 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %coinstr report plain 2>&1 | FileCheck %s --check-prefix=REPORT
// WARNING: coinstr: this program's fibers are not traced
// WARNING-NOT: not traced
// REPORT: without fiber support

#include <boost/context/fiber.hpp>
#include <cassert>
#include <coinstr.h>
#include <coroutine>
#include <thread>

using boost::context::fiber;

struct Eager {
  struct promise_type {
    Eager get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

static void expect([[maybe_unused]] uint64_t id) {
#ifndef UNSEEN
  assert(coinstr_current_id() == id);
#endif
}

// These two are running when their fiber switches out, and move to another thread with it.
// CHECK: function inner_guest({{.*}} finished=1 cancelled=0 live=0 slices=3
// CHECK-NEXT: switch mixed.cpp:[[@LINE+4]]:{{[0-9]+}} resumes=2 declined=0 hops=1
static Eager inner_guest(fiber &caller) {
  const uint64_t id = coinstr_current_id();
  for (int i = 0; i < 2; i++) {
    caller = std::move(caller).resume();
    expect(id);
  }
  co_return;
}

// CHECK-NEXT: function outer_guest({{.*}} finished=1 cancelled=0 live=0 slices=3
// CHECK-NEXT: switch {{.*}} resumes=2 declined=0 hops=1
static Eager outer_guest(fiber &caller) {
  const uint64_t id = coinstr_current_id();
  inner_guest(caller);
  expect(id);
  co_return;
}

// CHECK-NEXT: function host({{.*}} finished=1 cancelled=0 live=0
// CHECK: switch {{.*}} resumes=2 declined=0 hops=1
static fiber host(fiber &&caller) {
  const uint64_t id = coinstr_current_id();
  outer_guest(caller);
  expect(id);
  return std::move(caller);
}

// CHECK: function left_waiting({{.*}} finished=0 cancelled=0 live=1
static fiber left_waiting(fiber &&caller) {
  return std::move(caller).resume();
}

// It is on the thread's own stack, so it runs on around the fibers.
// CHECK: function starter({{.*}} live=1 slices=1
// CHECK: history {{.*}} lost=0
static Eager starter(fiber &started) {
  const uint64_t id = coinstr_current_id();
  started = fiber(host).resume();
  expect(id);
  started = std::move(started).resume();
  expect(id);
  static const fiber *const kept = new fiber(fiber(left_waiting).resume());
  assert(*kept);
  co_await std::suspend_always();
}

int main() {
  fiber started;
  starter(started);
  expect(0);
  std::thread([&] {
    started = std::move(started).resume();
    expect(0);
  }).join();
}
