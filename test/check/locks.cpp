// Locks that are held across a suspension, and correct code that looks alike.
// RUN: %clangxx -O2 -DUNINSTRUMENTED -c %{inputs}/lock-helper.cpp -o plain.o
// RUN: for level in -O0 -O2; do
// RUN:   %{build} $level %{inputs}/lock-helper.cpp plain.o;
// RUN:   COINSTR_OPTIONS="output=trace$level blocked=10s stall=10s" ./app;
// RUN:   %{findings} trace$level | FileCheck %s %{only};
// RUN: done
// RUN: %if libcxx %{ %clangxx %libcxx -DUNINSTRUMENTED -c %{inputs}/lock-helper.cpp -o plain.o %}
// RUN: %if libcxx %{ %{build} %libcxx %{inputs}/lock-helper.cpp plain.o %}
// RUN: %if libcxx %{ COINSTR_OPTIONS="output=libcxx blocked=10s stall=10s" ./app %}
// RUN: %if libcxx %{ %{findings} libcxx | FileCheck %s %{only} %}
// Code that only locks links without the runtime, and a second pass adds nothing to it.
// RUN: echo 'int main() { std::mutex mutex; lock_elsewhere(mutex); }' | cat %{inputs}/lock-helper.cpp - > alone.cpp
// RUN: %clangxx %instrument alone.cpp -o alone
// RUN: ./alone
// RUN: %clangxx -g -S -emit-llvm -Xclang -disable-llvm-passes alone.cpp
// RUN: diff <(%opt -passes=coinstr,verify -S alone.ll) <(%opt -passes=coinstr,coinstr,verify -S alone.ll)
#include "awaiters.h"
#include "task.h"
#include "thread_pool.h"

#include <mutex>
#include <shared_mutex>

std::unique_lock<std::mutex> lock_elsewhere(std::mutex &mutex);
void unlock_unseen(std::mutex &mutex);

Queue queue;
std::mutex mutex;

template <class Guard> Detached holds() {
  static typename Guard::mutex_type own;
  Guard guard(own);
  // CHECK-COUNT-6: lock-across-await {{.*}}holds<{{.*}} line [[@LINE+1]] x1: {{.*}} held a lock while it was suspended{{$}}
  co_await queue.yield();
}

Detached holds_pthread_locks() {
  pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
  pthread_rwlock_tryrdlock(&rwlock);
  // CHECK: lock-across-await holds_pthread_locks() line [[@LINE+1]] x1:
  co_await queue.yield();
  pthread_rwlock_unlock(&rwlock);
  pthread_spinlock_t spin;
  pthread_spin_init(&spin, 0);
  pthread_spin_lock(&spin);
  // CHECK: lock-across-await holds_pthread_locks() line [[@LINE+1]] x1:
  co_await queue.yield();
  pthread_spin_unlock(&spin);
  co_await queue.yield();
}

Detached holds_through_helper() {
  auto guard = lock_elsewhere(mutex);
  // CHECK: lock-across-await holds_through_helper() line [[@LINE+1]] x1:
  co_await queue.yield();
}

Task<std::unique_lock<std::mutex>> acquire() {
  co_return std::unique_lock(mutex);
}

Detached holds_from_child() {
  auto guard = co_await acquire();
  // CHECK: lock-across-await holds_from_child() line [[@LINE+1]] x1:
  co_await queue.yield();
}

// The worker unlocks before await_suspend returns, or after.
struct Hop : ThreadPool::Schedule {
  void await_suspend(std::coroutine_handle<> self) {
    ThreadPool *awaited = waits ? &pool : nullptr;
    Schedule::await_suspend(self);
    if (awaited)
      awaited->wait_idle();
  }
  bool waits;
};

Detached unlocks_elsewhere_at_once(ThreadPool &pool) {
  std::lock_guard guard(mutex);
  // CHECK: lock-across-await unlocks_elsewhere_at_once({{.*}}) line [[@LINE+1]] x1: {{.*}} then unlocked on another thread, worker
  co_await Hop{pool.schedule(), true};
}

Detached unlocks_elsewhere_later(ThreadPool &pool) {
  std::lock_guard guard(mutex);
  // CHECK: lock-across-await unlocks_elsewhere_later({{.*}}) line [[@LINE+1]] x1: {{.*}} then unlocked on another thread, worker
  co_await queue.yield();
  co_await pool.schedule();
}

Detached races(ThreadPool &pool) {
  std::lock_guard guard(mutex);
  // CHECK: lock-across-await races({{.*}}) line [[@LINE+1]] x1000:
  co_await pool.schedule();
}

Detached bystander() {
  co_await queue.yield();
}

struct LocksWhileSuspending : Queue::Yield {
  bool await_ready() {
    mutex.lock();
    return false;
  }
  void await_suspend(std::coroutine_handle<> self) {
    Yield::await_suspend(self);
    bystander();
    mutex.unlock();
  }
};

Detached innocent() {
  co_await LocksWhileSuspending{queue.yield()};
  {
    std::lock_guard guard(mutex);
    bystander();
    co_await std::suspend_never{};
    co_await awaiters::SuspendIf(awaiters::opaque(false));
  }
  co_await queue.yield();
  mutex.lock();
  unlock_unseen(mutex);
  co_await queue.yield();
  (co_await acquire()).unlock();
  co_await queue.yield();
}

Detached fails_to_lock() {
  if (mutex.try_lock())
    std::abort();
  co_await queue.yield();
}

int main() {
  using std::unique_lock;
  for (auto *start : {holds<unique_lock<std::mutex>>, holds<unique_lock<std::recursive_mutex>>,
                      holds<unique_lock<std::timed_mutex>>, holds<unique_lock<std::shared_mutex>>,
                      holds<std::shared_lock<std::shared_mutex>>,
                      holds<std::shared_lock<std::shared_timed_mutex>>, holds_pthread_locks,
                      holds_through_helper, holds_from_child, innocent}) {
    start();
    queue.run();
  }
  {
    std::lock_guard outside_all_coroutines(mutex);
    fails_to_lock();
    queue.run();
  }
  ThreadPool pool;
  unlocks_elsewhere_at_once(pool);
  unlocks_elsewhere_later(pool);
  queue.run();
  for (int i = 0; i < 1000; i++) {
    pool.wait_idle();
    races(pool);
  }
}
