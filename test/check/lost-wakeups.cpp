// A coroutine that goes on awaiting a child that has ended.
// RUN: %{build} -O2
// At a normal exit, however short the wait was.
// RUN: COINSTR_OPTIONS="output=exited stall=100s" ./app 0 true
// RUN: %{findings} exited | grep -v ^leak | FileCheck %s %{only}
// While it runs: not before the threshold, but after it.
// RUN: COINSTR_OPTIONS="output=early stall=100s" ./app 0 'coinstr check $PPID'
// RUN: COINSTR_OPTIONS=output=late ./app 0 'sleep 0.2; %{findings} $PPID' | FileCheck %s %{only}
// And when so many others have ended since that the notes of the children are gone.
// RUN: COINSTR_OPTIONS=output=busy ./app 1000 'sleep 0.2; %{findings} $PPID' | FileCheck %s --check-prefix=BUSY
// BUSY: lost-wakeup awaits_cancelled() {{.*}} still awaits a coroutine, which was destroyed
#include "scheduler.h"
#include "task.h"

#include <initializer_list>

Queue queue, never_run;
std::coroutine_handle<> parent, cancellable;

// Notes its parent, but leaves resuming it to others.
template <class Child> struct Join : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) { parent = self; }
  typename Child::Handle child;
};

Eager child() {
  co_await queue.yield();
}

Detached awaits_finished() {
  Eager started = child();
  // CHECK: lost-wakeup awaits_finished() line [[@LINE+1]] x1: awaits_finished still awaits child, which finished {{.*}} ago
  co_await Join<Eager>{{}, started.handle};
}

Eager doomed() {
  co_await never_run.yield();
}

Detached awaits_cancelled() {
  Eager::Handle started = doomed().release();
  cancellable = started;
  // CHECK: lost-wakeup awaits_cancelled() line [[@LINE+1]] x1: awaits_cancelled still awaits doomed, which was destroyed {{.*}} ago by main at lost-wakeups.cpp:
  co_await Join<Eager>{{}, started};
}

Detached is_resumed_a_little_later() {
  Eager started = child();
  co_await Join<Eager>{{}, started.handle};
}

Task<> quick() {
  co_return;
}

Task<> slow() {
  co_await never_run.yield();
}

struct All : std::suspend_always {
  void await_suspend(std::coroutine_handle<>) {
    for (auto each : {first, second, third})
      each.resume();
  }
  std::coroutine_handle<> first, second, third = std::noop_coroutine();
};

Detached awaits_the_second() {
  Task<> a = quick(), b = slow();
  co_await All{{}, a.handle, b.handle};
}

Detached awaits_the_third() {
  Task<> a = quick(), b = quick(), c = slow();
  co_await All{{}, a.handle, b.handle, c.handle};
}

Detached awaits_two_finished() {
  Task<> a = quick(), b = quick();
  // CHECK: lost-wakeup awaits_two_finished() line [[@LINE+1]] x1:
  co_await All{{}, a.handle, b.handle};
}

Detached churn() {
  co_await queue.yield();
}

int main(int, char **arguments) {
  awaits_finished();
  awaits_cancelled();
  cancellable.destroy();
  awaits_the_second();
  awaits_the_third();
  awaits_two_finished();
  is_resumed_a_little_later();
  for (int i = std::atoi(arguments[1]); i > 0; i--)
    churn();
  queue.run();
  parent.resume();
  return std::system(arguments[2]) != 0;
}
