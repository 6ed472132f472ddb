// The thread on which a coroutine suspended resumes it. Halfway through that probe, another thread
// resumes it too, so neither sees the other. They then go on, or crash before either slice ends.
// RUN: %{build} -O2
// RUN: ulimit -c 0
// RUN: for end in go-on crash; do
// RUN:   COINSTR_OPTIONS=output=$end:cycle_counter=0:blocked=100s:stall=100s ./app $end || test $end = crash;
// RUN:   %{findings} $end | FileCheck %s %{only};
// RUN: done
#include "task.h"

#include <atomic>
#include <cstdlib>
#include <string_view>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>
#include <utility>

std::atomic<bool> is_halfway;
std::atomic<int> inside;
thread_local bool is_armed;

void wait_until_inside(int threads) {
  while (inside < threads)
    std::this_thread::yield();
}

// A probe reads the clock after it has looked at the coroutine's state, and before it changes that.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
extern "C" int clock_gettime(clockid_t clock, timespec *time) noexcept {
  if (std::exchange(is_armed, false)) {
    is_halfway = true;
    wait_until_inside(1);
  }
  return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
}

// The line is that of the first await, or the function's if the other thread has suspended again.
// CHECK: double-resume raced(bool) line {{40|41}} x1: raced was resumed {{.*}}while it was running
Eager raced(bool crashes) {
  co_await std::suspend_always{};
  inside++;
  wait_until_inside(2);
  if (crashes)
    std::abort();
  co_await std::suspend_always{};
}

[[gnu::noinline]] void resume(std::coroutine_handle<> handle, bool stops_halfway) {
  is_armed = stops_halfway;
  handle.resume();
}

Eager warm_up() {
  co_await std::suspend_always{};
}

int main(int, char **arguments) {
  resume(warm_up().handle, false); // The first call from there takes a slow path.
  Eager coroutine = raced(std::string_view(arguments[1]) == "crash");
  std::jthread other([&] {
    while (!is_halfway)
      std::this_thread::yield();
    resume(coroutine.handle, false);
  });
  resume(coroutine.handle, true);
}
