// Nothing is left to do at exit: after SIGKILL the totals and the history are all there.
// RUN: %clangxx -g -O2 %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app || echo "status $?" > status
// RUN: grep -x 'status 137' status
// RUN: %python -m show_counts trace | FileCheck %s
// RUN: %python -m check_replay trace

#include "task.h"
#include "thread_pool.h"

#include <csignal>

// CHECK: coroutines created=101 finished=0 cancelled=0 live=101

// CHECK: function job({{.*}} created=100 finished=0 cancelled=0 live=100 slices=1100
Detached job(ThreadPool &pool) {
  // CHECK-NEXT: await {{.*}} resumes=1000 declined=0 hops=100 waiting=0
  for (int i = 0; i < 10; ++i)
    co_await pool.schedule();
  // CHECK-NEXT: await {{.*}} resumes=0 declined=0 hops=0 waiting=100
  co_await std::suspend_always{};
}

// CHECK: function last() {{.*}} created=1 finished=0 cancelled=0 live=1
Task<> last() {
  co_return;
}

// CHECK: thread worker slices=1000
// CHECK: history events=2202 overwritten=0 lost=0
int main() {
  ThreadPool pool;
  for (int i = 0; i < 100; ++i)
    job(pool);
  pool.wait_idle();
  Task<> unstarted = last();
  std::raise(SIGKILL);
}
