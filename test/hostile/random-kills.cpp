// Killed at any moment, a trace opens, and lacks at most the probe in flight on each thread.
// KILLS sets the number of runs.
// RUN: %{build_app}
// RUN: %python %S/Inputs/kill_at_random.py ./app ${KILLS:-1000}

#include "Inputs/work.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <thread>

// The program's own count, in a file. Each number is raised just after the probe that it follows.
struct alignas(64) Tally {
  volatile long created;
  volatile long resumed;
};

Task<> counted(Tally &tally) {
  for (int i = 0; i < 3; ++i) {
    tally.resumed = tally.resumed + 1;
    if (i < 2)
      co_await std::suspend_always{};
  }
}

void churn(Tally *tally) {
  for (;;) {
    Task<> task = counted(*tally);
    tally->created = tally->created + 1;
    while (!task.done())
      task.resume();
  }
}

int main() {
  int file = open("tallies", O_RDWR);
  auto *tallies = (Tally *)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  run_steps(1);
  std::thread second(churn, &tallies[1]);
  std::thread third(churn, &tallies[2]);
  std::puts("started");
  std::fflush(stdout);
  churn(&tallies[0]);
}
