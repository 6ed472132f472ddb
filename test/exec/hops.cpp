// Other threads resume and free frames while await_suspend is still returning. Hops equal the
// program's own count, and the sanitizers find nothing.
// DEFINE: %{check} = %instrument %s %runtime -o app; rm -f trace; \
// DEFINE:   COINSTR_OPTIONS=output=trace ./app > expected 2> errors; count 0 < errors; \
// DEFINE:   %python -m show_counts trace | FileCheck expected; %python -m check_replay trace
// RUN: %clangxx -g -O2 %{check}
// RUN: %clangxx -g -O1 -fsanitize=address %{check}
// RUN: %clangxx -g -O1 -fsanitize=thread %{check}

#include "task.h"
#include "thread_pool.h"

#include <atomic>
#include <cstdio>
#include <sched.h>
#include <unistd.h>

constexpr int travellers = 200;
constexpr int legs = 10;

static std::atomic<int> hops;

// Gives the other thread time to run, and to free, the frame before await_suspend returns.
template <class Returns> struct HandOff : ThreadPool::Schedule {
  Returns await_suspend(std::coroutine_handle<> self) {
    Schedule::await_suspend(self);
    sched_yield();
    if constexpr (std::is_same_v<Returns, bool>)
      return true;
    else if constexpr (!std::is_void_v<Returns>)
      return std::noop_coroutine();
  }
};

template <class Returns> Detached traveller(ThreadPool &pool) {
  for (int i = 0; i < legs; ++i) {
    pid_t before = gettid();
    co_await HandOff<Returns>{pool.schedule()};
    hops.fetch_add(gettid() != before, std::memory_order_relaxed);
  }
}

// Prints the line that the report must have.
template <class Returns> void travel(ThreadPool &pool) {
  for (int i = 0; i < travellers; ++i)
    traveller<Returns>(pool);
  pool.wait_idle();
  std::printf("%s-DAG: await {{.*}} resumes=%d declined=0 hops=%d waiting=0\n", "CHECK",
              travellers * legs, hops.exchange(0));
}

int main() {
  ThreadPool pool(3, "courier");
  std::printf("%s: coroutines created=%d finished=%d cancelled=0 live=0\n", "CHECK", 3 * travellers,
              3 * travellers);
  travel<void>(pool);
  travel<bool>(pool);
  travel<std::coroutine_handle<>>(pool);
  std::printf("%s: thread courier\n", "CHECK");
}
