// What is a stall and what is not, under the default thresholds and with no history.
// RUN: %{build} -O2
// RUN: COINSTR_OPTIONS="output=trace history=0" ./app
// RUN: %{findings} trace | FileCheck %s %{only}
// RUN: %coinstr report trace | tail -1 | FileCheck %s --check-prefix=REPORT
// REPORT: 8 findings
// RUN: %{build} -O0
// RUN: COINSTR_OPTIONS=output=trace0 ./app
// RUN: %{findings} trace0 | FileCheck %s %{only}
#include "Inputs/work.h"
#include "awaiters.h"
#include "generator.h"
#include "scheduler.h"

#include <initializer_list>

Queue queue;

Detached between_awaits() {
  co_await queue.yield();
  // CHECK: stall between_awaits() line [[@LINE+1]] x1: between_awaits ran for 1{{[0-9]+}} ms without suspending, between the await at stalls.cpp:[[@LINE+1]] and the await at stalls.cpp:[[@LINE+3]]
  co_await queue.yield();
  compute_ms(120);
  co_await queue.yield();
  compute_ms(60);
}

// CHECK: stall nested_child() line [[@LINE+1]] x2: {{.*}} between its start and its end (2 times,
Eager nested_child() {
  compute_ms(110);
  co_return;
}

Detached parent_of_slow_child() {
  co_await queue.yield();
  nested_child();
  nested_child();
}

// CHECK: stall awaited_child() line [[@LINE+1]] x1:
Task<> awaited_child() {
  compute_ms(120);
  co_return;
}

Detached parent_awaiting_slow_child() {
  co_await awaited_child();
}

struct SlowAwaiter : Queue::Yield {
  void await_suspend(std::coroutine_handle<> self) {
    compute_ms(120);
    Yield::await_suspend(self);
  }
};

Detached slow_suspend() {
  // CHECK: stall slow_suspend() line [[@LINE+1]] x1: {{.*}} inside SlowAwaiter::await_suspend
  co_await SlowAwaiter{queue.yield()};
}

Task<> quick_child() {
  co_return;
}

Detached never_waits() {
  for (CpuBudget budget(150); budget;)
    // CHECK: stall never_waits() line [[@LINE+1]] x1: never_waits and its children passed control
    co_await quick_child();
}

Eager short_child() {
  compute_ms(1);
  co_return;
}

Detached never_waits_for_eager_children() {
  // CHECK: stall never_waits_for_eager_children() line [[@LINE+1]] x1: {{.*}} passed control
  co_await queue.yield();
  for (int i = 0; i < 150; i++)
    short_child();
}

Detached only_declines() {
  for (CpuBudget budget(250); budget; compute_ms(0))
    // CHECK: stall only_declines() line [[@LINE+1]] x1: {{.*}} without suspending
    co_await awaiters::SuspendIf(awaiters::opaque(false));
}

Detached slow_around_children() {
  // CHECK: stall slow_around_children() line [[@LINE+1]] x1: {{.*}} and its end
  co_await queue.yield();
  for (int i = 0; i < 4; i++) {
    compute_ms(40);
    short_child();
  }
}

Detached request() {
  co_await queue.yield();
  co_await quick_child();
}

Detached busy_server() {
  for (CpuBudget budget(150); budget;) {
    request();
    co_await queue.yield();
  }
}

Detached lone_client() {
  for (CpuBudget budget(150); budget;) {
    co_await quick_child();
    co_await queue.yield();
  }
}

// It starts at once, waits its turn in the loop, and resumes its parent when it ends.
struct Started : Task<> {
  struct promise_type : TaskPromise<void> {
    Handle get_return_object() { return Handle::from_promise(*this); }
    std::suspend_never initial_suspend() { return {}; }
    auto final_suspend() noexcept {
      struct Continue : std::suspend_always {
        std::coroutine_handle<> await_suspend(std::coroutine_handle<>) noexcept { return next; }
        std::coroutine_handle<> next;
      };
      return Continue{{}, continuation};
    }
  };
  struct Join : std::suspend_always {
    void await_suspend(std::coroutine_handle<> parent) { child.promise().continuation = parent; }
    Handle child;
  };
  using Task::Task;
  Join operator co_await() const { return {{}, handle}; }
};

Started started_child() {
  co_await queue.yield();
}

Detached lone_client_with_eager_children() {
  for (CpuBudget budget(150); budget;)
    co_await started_child();
}

Generator<int> numbers() {
  for (;;)
    co_yield 1;
}

int main() {
  for (auto *start :
       {between_awaits, parent_of_slow_child, parent_awaiting_slow_child, slow_suspend, never_waits,
        never_waits_for_eager_children, only_declines, slow_around_children, busy_server,
        lone_client, lone_client_with_eager_children}) {
    start();
    queue.run();
  }
  Generator<int> generator = numbers();
  for (CpuBudget budget(150); budget;)
    generator.next();
  compute_ms(120);
  generator.next();
}
