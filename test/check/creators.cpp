// A listener that only spawned a session is not said to await it.
// RUN: %{build}
// RUN: COINSTR_OPTIONS=output=trace ./app
// RUN: not %coinstr check trace | FileCheck %s
#include "Inputs/work.h"
#include "task.h"

std::coroutine_handle<> parked;

struct Park : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) { parked = self; }
};

Detached session() {
  // CHECK:      blocking-call: session
  // CHECK:      session creators.cpp:[[@LINE+1]] running from here
  co_await Park{};
  sleep_ms(20);
}

Detached listener() {
  session();
  // CHECK-NEXT: listener creators.cpp:[[@LINE+1]] created it, but may not await it{{$}}
  co_await std::suspend_always{};
}

int main() {
  listener();
  parked.resume();
}
