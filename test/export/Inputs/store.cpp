// Runs the scenes that its arguments name, each followed by a number.
#include "awaiters.h"
#include "coinstr.h"
#include "scheduler.h"
#include "task.h"
#include "thread_pool.h"
#include "timing.h"

#include <cstdio>
#include <string_view>
#include <unistd.h>

static Queue queue;
static Event never;

Task<> query() {
  co_await queue.yield();
}

Task<> answer() {
  co_await query();
}

Detached request(const char *label) {
  coinstr_set_label(label);
  co_await answer();
  co_await awaiters::SuspendIf(false); // Continues the slice.
}

Detached ship(ThreadPool &packer, ThreadPool &courier) {
  co_await packer.schedule();
  co_await courier.schedule();
}

// Starts two tasks inside await_suspend, and goes on once both have ended.
struct Both : std::suspend_always {
  bool await_suspend(std::coroutine_handle<> self) {
    first.resume();
    second.resume();
    if (first.done() && second.done())
      return false;
    second.handle.promise().continuation = self;
    return true;
  }
  Task<> first, second;
};

Task<> cached() {
  co_return;
}

Detached gather() {
  co_await Both{{}, cached(), cached()};
  co_await Both{{}, query(), query()};
}

Detached session() {
  co_await queue.yield();
  co_await queue.yield();
  co_await queue.yield();
}

// It does not wait for what it creates.
Detached spawn() {
  session();
  co_await queue.yield();
  co_await queue.yield();
}

Detached linger() {
  co_await []() -> Task<> { co_await never; }();
}

Detached block(long ms) {
  co_await queue.yield();
  sleep_ms(ms);
}

Task<> tick(long rounds) {
  for (long i = 0; i < rounds; ++i)
    co_await queue.yield();
}

// All of its ticks run inside one slice of its own.
Detached drive(long rounds) {
  Task<> ticks = tick(rounds);
  ticks.resume();
  queue.run();
  co_return;
}

Task<> descend(long depth) {
  if (depth)
    co_await descend(depth - 1);
  else
    co_await queue.yield();
}

Detached dive(long depth) {
  co_await descend(depth);
}

Detached hostile_name_for_a_test_to_overwrite() {
  coinstr_set_label("</script><img src=x onerror=\"document.title='broken'\">\033[2J\\\n\xff");
  co_await queue.yield();
  co_await never;
}

// As in Boost.Asio: the awaiter is resumed in place of the operation, and destroys it.
struct ResumeAwaiter : Queue::Yield {
  void await_suspend(Task<>::Handle self) { Yield::await_suspend(self.promise().continuation); }
};

Task<> operation() {
  co_await ResumeAwaiter{queue.yield()};
}

Detached operate() {
  co_await operation();
}

// As in cppcoro's when_all: no awaiter points at the part, which hands back by co_yield.
struct PartPromise : Result<void> {
  struct HandBack : std::suspend_always {
    void await_suspend(std::coroutine_handle<>) const { whole.resume(); }
    std::coroutine_handle<> whole;
  };
  Owner<PartPromise> get_return_object() {
    return Owner<PartPromise>(std::coroutine_handle<PartPromise>::from_promise(*this));
  }
  std::suspend_always initial_suspend() { return {}; }
  std::suspend_always final_suspend() noexcept { return {}; }
  HandBack yield_value(int) { return {{}, whole}; }
  void unhandled_exception() { std::abort(); }
  std::coroutine_handle<> whole;
};

struct StartPart : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) const {
    started.handle.promise().whole = self;
    started.resume();
  }
  const Owner<PartPromise> &started;
};

Owner<PartPromise> part() {
  co_await queue.yield();
  co_yield 1;
}

Detached whole() {
  Owner<PartPromise> only = part();
  co_await StartPart{{}, only};
}

static void play(std::string_view scene, long number) {
  if (scene == "ship") {
    ThreadPool courier(1, "courier"), packer(1, "packer");
    for (long i = 0; i < number; ++i)
      ship(packer, courier);
  }
  for (long i = 0; i < number; ++i) {
    if (scene == "request")
      request(i % 2 ? "search" : "checkout");
    if (scene == "gather")
      gather();
    if (scene == "spawn")
      spawn();
    if (scene == "operate")
      operate();
    if (scene == "whole")
      whole();
    if (scene == "linger")
      linger();
    if (scene == "hostile")
      hostile_name_for_a_test_to_overwrite();
  }
  if (scene == "block")
    block(number);
  if (scene == "drive")
    drive(number);
  if (scene == "dive")
    dive(number);
  if (scene == "boottime")
    std::printf("%lld\n", static_cast<long long>(clock_ns(CLOCK_BOOTTIME)));
  if (scene == "pause") {
    std::puts("paused");
    std::fflush(stdout);
    std::getchar();
  }
  queue.run();
}

int main(int count, char **arguments) {
  for (int i = 1; i + 1 < count; i += 2)
    play(arguments[i], std::atol(arguments[i + 1]));
}
