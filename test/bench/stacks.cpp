// stacks SHAPE COUNT: keeps COUNT coroutines live, until its input ends.
#include "scheduler.h"
#include "task.h"

#include <algorithm>
#include <cstdio>
#include <random>
#include <string>
#include <unistd.h>
#include <vector>

namespace {

constexpr long depth = 4;

Event never;
Queue queue;

Task<> descend(long levels) {
  co_await queue.yield();
  if (levels > 1)
    co_await descend(levels - 1);
  else
    co_await never;
}

struct WhenAll : std::suspend_always {
  void await_suspend(std::coroutine_handle<>) const {
    for (Task<> &task : tasks)
      task.resume();
  }
  std::vector<Task<>> &tasks;
};

Detached fan_out(long count) {
  std::vector<Task<>> tasks;
  for (long i = 0; i < count / depth; ++i)
    tasks.push_back(descend(depth));
  co_await WhenAll{{}, tasks};
}

// As after a long run, neither records nor frames lie in the order of their chains.
void scatter(long count) {
  std::vector<std::coroutine_handle<>> frames(count);
  for (auto &frame : frames)
    frame = descend(1).release();
  std::ranges::shuffle(frames, std::minstd_rand());
  for (auto frame : frames)
    frame.destroy();
}

} // namespace

int main(int, char **argv) {
  std::string shape = argv[1];
  long count = std::stol(argv[2]);
  if (shape == "scattered")
    scatter(count);
  if (shape == "fan-out") {
    fan_out(count);
  } else {
    long levels = shape == "deep" ? count : depth;
    for (long i = 0; i < count / levels; ++i)
      descend(levels).release().resume();
  }
  queue.run();
  std::puts("ready");
  std::fflush(stdout);
  while (std::getchar() != EOF) {
  }
  _exit(0);
}
