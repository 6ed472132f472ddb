// Eight busy threads share two processors. Each planted sleep is caught, and nothing else is.
// RUN: %{build} -O2
// RUN: %coinstr record -o trace -- ./app sleeps
// RUN: %{findings} trace | FileCheck %s %{only}
// Preempted slices now last many times the threshold, on the one processor.
// RUN: COINSTR_OPTIONS=stall=20ms %coinstr record -o preempted -- ./app 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=stall
// QUIET: wrote preempted
// RUN: %coinstr check preempted
// RUN: %coinstr report --json preempted | jq -e '.functions[0].run_ns.max > 20e6'
#include "Inputs/work.h"
#include "scheduler.h"
#include "task.h"

#include <sched.h>
#include <thread>
#include <vector>

Detached computes(Queue &queue, int rounds, long ms) {
  for (int i = 0; i < rounds; i++) {
    co_await queue.yield();
    compute_ms(ms);
  }
}

Detached sleeps(Queue &queue) {
  for (int i = 0; i < 100; i++) {
    // CHECK: blocking-call sleeps(Queue&) line [[@LINE+1]] x800:
    co_await queue.yield();
    sleep_ms(15); // A thread that is preempted on its way to sleep sleeps that much less.
    co_await queue.yield();
  }
}

void keep_processors(int count) {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &set) && count-- <= 0)
      CPU_CLR(cpu, &set);
  sched_setaffinity(0, sizeof set, &set);
}

int main(int count, char **) {
  bool plants_sleeps = count > 1;
  keep_processors(plants_sleeps ? 2 : 1);
  std::vector<std::jthread> threads;
  for (int i = 0; i < 8; i++)
    threads.emplace_back([plants_sleeps] {
      Queue queue;
      computes(queue, plants_sleeps ? 200 : 8, plants_sleeps ? 2 : 10);
      if (plants_sleeps)
        sleeps(queue);
      queue.run();
    });
}
