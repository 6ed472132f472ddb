// Which ways of passing control make a chain, and whose lock an await_suspend holds.
// RUN: for level in -O0 -O2; do
// RUN:   %{build} $level;
// RUN:   COINSTR_OPTIONS=output=trace$level ./app;
// RUN:   %{findings} trace$level | FileCheck %s %{only};
// RUN: done
#include "Inputs/work.h"
#include "scheduler.h"
#include "task.h"

#include <mutex>
#include <vector>

Queue queue;

Task<> step() {
  compute_ms(1);
  co_return;
}

Detached awaits_tasks_of_others(std::vector<Task<>> &tasks) {
  for (Task<> &task : tasks)
    // CHECK: stall awaits_tasks_of_others({{.*}} line [[@LINE+1]] x1: {{.*}} passed control
    co_await task;
}

// Its awaiter starts it at once, but it sends that awaiter through the queue when it ends.
struct Queued {
  struct promise_type : Result<void> {
    Queued get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept {
      back->await_suspend(parent);
      return {};
    }
    void unhandled_exception() {}
    std::coroutine_handle<> parent;
    Queue::Yield *back = nullptr;
  };
  bool await_ready() { return false; }
  void await_suspend(std::coroutine_handle<> parent) {
    child.promise().parent = parent;
    child.promise().back = &back;
    child.resume();
  }
  void await_resume() {}
  std::coroutine_handle<promise_type> child;
  Queue::Yield back = queue.yield();
};

Queued queued_step() {
  compute_ms(1);
  co_return;
}

Detached comes_back_through_the_queue() {
  for (int i = 0; i < 150; i++)
    co_await queued_step();
}

struct ResumesUnderLock : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) {
    static std::mutex mutex;
    std::lock_guard guard(mutex);
    self.resume();
  }
};

Detached is_resumed_under_a_lock() {
  co_await ResumesUnderLock{};
  co_await queue.yield();
}

int main() {
  std::vector<Task<>> tasks;
  tasks.reserve(150);
  for (int i = 0; i < 150; i++)
    tasks.push_back(step());
  awaits_tasks_of_others(tasks);
  comes_back_through_the_queue();
  is_resumed_under_a_lock();
  queue.run();
}
