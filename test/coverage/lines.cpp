// The counts of lines, whether or not SanitizerCoverage gave their blocks a guard, and the state
// of each await.
// RUN: %clangxx -g -O0 %{guards} %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=one ./app
// RUN: %coinstr coverage --lcov one.info one
// RUN: %python %{inputs}/check_lines.py %s 1 < one.info
// RUN: genhtml -q -o html one.info
// RUN: grep -rq 'never_called' html
// RUN: %coinstr coverage one | FileCheck %s --check-prefixes=TEXT,AWAITS
// RUN: %coinstr coverage --lines --coroutine busy one | FileCheck %s --check-prefix=ONLY

// Runs merge, and one may reach what the other did not.
// RUN: COINSTR_OPTIONS=output=two ./app
// RUN: %coinstr coverage --lcov - one two | %python %{inputs}/check_lines.py %s 2
// RUN: COINSTR_OPTIONS=output=three ./app more
// RUN: %coinstr coverage --json one three | jq -e '.functions[] | select(.function == "never_called(int, int)") | .calls == 1'
// RUN: count() { %coinstr coverage --json "$@" | jq '[.guards[].guard] | unique | length'; }
// RUN: test "$(count one)" = "$(count one two three)"

// RUN: %clangxx -g -O2 %{guards} %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=optimised ./app
// RUN: %coinstr coverage optimised | FileCheck %s --check-prefix=AWAITS

#include "awaiters.h"
#include "scheduler.h"
#include "task.h"

#include <cstdlib>

volatile int sink;

int never_called(int a, int b) {
  return a + b; // runs 0
}

// TEXT: busy lines.cpp:
// TEXT: {{^ *}}10 {{[ 0-9]*}} branches  lines.cpp  [[#@LINE+1]]-[[#@LINE+2]]×10 [[#@LINE+3]]×4
void branches(int n) {
  if (n % 3 == 0)               // runs 10
    sink = 1;                   // runs 4
  else if (n > 100)             // runs 6
    sink = 2;                   // runs 0
  if (n >= 5) {                 // runs 10
    sink = 3;                   // runs 5
    for (int i = 0; i < 2; ++i) // runs 15
      sink = 4;                 // runs 10
  }
  switch (n) { // runs 10
  case 1:
  case 2:
    sink = 5; // runs 2
    break;    // runs 2
  default:
    sink = 6; // runs 8
  }
}

// ONLY-NOT: Outside
// ONLY: busy lines.cpp:
// ONLY: 10  lines.cpp:[[#@LINE+4]] {{ *}}busy
// ONLY-NOT: Outside
Detached busy(Queue &queue) {    // runs 1
  for (int i = 0; i < 10; ++i) { // runs 11
    branches(i);                 // runs 10
    co_await queue.yield();      // runs 10
  }
}

// TEXT: Never ran
// TEXT: never_called {{.*}} all
// TEXT-NEXT: branches {{.*}} [[#@LINE-29]]{{$}}
// TEXT-NOT: {{^}}busy

// AWAITS: Awaits that were not exercised
// AWAITS-NEXT: state
Task<> waits(int argc) {
  // AWAITS-NEXT: never suspended {{ *}}waits {{ *}}lines.cpp:[[#@LINE+1]]
  co_await awaiters::ReadyIf(awaiters::opaque(true));
  // AWAITS-NEXT: never suspended {{ *}}waits {{ *}}lines.cpp:[[#@LINE+1]]
  co_await awaiters::SuspendIf(awaiters::opaque(false));
  if (argc > 5) // AWAITS-NEXT: never reached {{ *}}waits {{ *}}lines.cpp:[[#@LINE+1]]
    co_await std::suspend_always{};
  // Its frame is destroyed while it waits here.
  // AWAITS-NEXT: never resumed {{ *}}waits {{ *}}lines.cpp:[[#@LINE+1]]
  co_await std::suspend_always{};
  // AWAITS-NEXT: never reached {{ *}}waits {{ *}}lines.cpp:[[#@LINE+1]]
  co_await std::suspend_always{};
}

Task<> unused() {
  // AWAITS-NEXT: never reached {{ *}}unused {{ *}}lines.cpp:[[#@LINE+1]] {{.*}}
  co_await std::suspend_always{};
}
// AWAITS-NOT: {{.}}

void leave() {
  std::exit(0);
}

int main(int argc, char ** /*argv*/) {
  Queue queue;
  busy(queue);
  queue.run();
  waits(argc).resume();
  if (argc > 1)
    never_called(1, 2); // runs 0
  if (argc > 0) {
    leave(); // runs 1
    if (sink > 0)
      sink = 0; // runs 0
  }
}
