// Fills the history: `history THREADS TASKS` runs that many tasks on each thread.
#include "task.h"

#include <cstdlib>
#include <thread>
#include <vector>

static Task<long> child(long value) {
  co_return value;
}

static Eager parent(long tasks) {
  for (long i = 0; i < tasks; ++i)
    co_await child(i);
}

int main(int, char **argv) {
  std::vector<std::jthread> threads(std::atoi(argv[1]));
  for (std::jthread &thread : threads)
    thread = std::jthread([tasks = std::atol(argv[2])] { Eager frame = parent(tasks); });
}
