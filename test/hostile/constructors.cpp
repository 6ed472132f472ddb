// Coroutines in static and thread-local constructors and destructors, also with -static.
// RUN: %{build_app}
// RUN: COINSTR_OPTIONS=output=trace ./app; %coinstr check trace
// RUN: %coinstr report --json trace | %{counts} | FileCheck %s
// RUN: %{build_app} -static
// RUN: COINSTR_OPTIONS=output=trace ./app; %coinstr check trace
// RUN: %coinstr report --json trace | %{counts} | FileCheck %s
// CHECK: created=17 finished=17 live=0 resumes=17 hops=0

#include "Inputs/work.h"

#include <thread>

struct Bracket {
  Bracket() { run_steps(1); }
  ~Bracket() {
    run_steps(1);
    held.resume();
  }
  Task<> held = step();
};

[[gnu::init_priority(101)]] Bracket earliest;
Bracket global;
thread_local Bracket per_thread;

[[gnu::constructor(101)]] void before_all() {
  run_steps(1);
}

[[gnu::destructor]] void after_all() {
  run_steps(1);
}

void touch() {
  require(!per_thread.held.done());
}

int main() {
  touch();
  std::thread(touch).join();
  std::thread(touch).join();
}
