// longjmp, pthread_cancel and exit inside a coroutine.
// RUN: %{build_app}
// RUN: status=0; COINSTR_OPTIONS=output=trace ./app || status=$?; test $status = 7
// RUN: %python -m show_counts trace | FileCheck %s
// RUN: %coinstr report --json trace | jq -e '[.losses[]] | all(. == 0)'
// RUN: (%coinstr check --json trace || true) | jq -e '[.findings[] | select(.kind == "leak")] == []'

#include "Inputs/work.h"
#include "coinstr.h"

#include <csetjmp>
#include <pthread.h>

// CHECK: function step() {{.*}} created=100000 finished=100000

std::jmp_buf landing;

// CHECK: function jumps() {{.*}} created=2 finished=0 cancelled=2 live=0 slices=4
Task<> jumps() {
  std::longjmp(landing, 1);
  co_return;
}

void survive_jump() {
  uint64_t id = coinstr_current_id();
  Task<> task = jumps();
  if (setjmp(landing) == 0)
    task.resume();
  require(coinstr_current_id() == id);
}

// CHECK: function catches() {{.*}} created=1 finished=1 cancelled=0 live=0 slices=2
Task<> catches() {
  survive_jump();
  co_return;
}

// Lets the unwinding of a cancelled thread through.
struct Rethrowing {
  struct promise_type : Detached::promise_type {
    Rethrowing get_return_object() { return {}; }
    void unhandled_exception() { throw; }
  };
};

// CHECK: function cancelled() {{.*}} created=1 finished=1
Rethrowing cancelled() {
  pthread_cancel(pthread_self());
  run_steps(100000); // The file grows, but no probe is a cancellation point.
  pthread_testcancel();
  std::abort();
  co_return;
}

// CHECK: function exits() {{.*}} created=1 finished=0 cancelled=0 live=1
Detached exits() {
  std::exit(7);
  co_return;
}

int main() {
  survive_jump();
  catches().resume();
  pthread_t thread{};
  void *result = nullptr;
  pthread_create(
      &thread, nullptr,
      [](void *) -> void * {
        cancelled();
        return nullptr;
      },
      nullptr);
  pthread_join(thread, &result);
  require(result == PTHREAD_CANCELED);
  exits();
}
