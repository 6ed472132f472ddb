// Two threads resume one coroutine at the same moment. Whenever both get into it, that is found,
// whether or not one of them is the thread on which it suspended.
// RUN: %{build} -O2
// RUN: for pair in owner strangers; do
// RUN:   for run in $(seq 60); do
// RUN:     rm -f trace; COINSTR_OPTIONS=output=trace ./app $pair $run;
// RUN:     %{findings} trace | grep -c '^double-resume raced';
// RUN:   done;
// RUN: done
#include "awaiters.h"
#include "task.h"

#include <atomic>
#include <string_view>
#include <thread>

std::atomic<int> ready, inside;

void meet(std::atomic<int> &arrivals, int count) {
  arrivals++;
  for (int spins = 0; arrivals < count; spins++)
    if (spins > 100000)
      std::this_thread::yield();
}

// The first round makes both threads' states, so that the second has nothing slow in it.
Eager raced(bool waits) {
  co_await std::suspend_always{};
  if (waits)
    meet(inside, 2);
  co_await std::suspend_always{};
}

void race(std::coroutine_handle<> handle, int delay) {
  raced(false).resume();
  meet(ready, 2);
  for (int i = 0; i < delay; i++)
    awaiters::opaque(i);
  handle.resume();
}

int main(int, char **arguments) {
  Eager coroutine = raced(true);
  int delay = 8 * std::atoi(arguments[2]);
  std::jthread other(race, coroutine.handle, 0);
  if (std::string_view(arguments[1]) == "owner")
    race(coroutine.handle, delay);
  else
    std::jthread(race, coroutine.handle, delay / 64);
}
