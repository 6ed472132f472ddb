// Coroutines that call helpers a known number of times.
#include "counted.h"
#include "task.h"
#include "thread_pool.h"

// CHECK: begin
// CHECK-NEXT: count_destructor known.cpp:[[#@LINE+1]] under nesting: 1
COUNTED(count_destructor)
// CHECK-NEXT: count_never known.cpp:[[#@LINE+1]] under none: 0
COUNTED(count_never)
// CHECK-NEXT: count_shared known.cpp:[[#@LINE+7]] under child: 11
// CHECK-NEXT: count_shared known.cpp:[[#@LINE+6]] under first: 3
// CHECK-NEXT: count_shared known.cpp:[[#@LINE+5]] under hopper: 40
// CHECK-NEXT: count_shared known.cpp:[[#@LINE+4]] under nested: 2
// CHECK-NEXT: count_shared known.cpp:[[#@LINE+3]] under nesting: 4
// CHECK-NEXT: count_shared known.cpp:[[#@LINE+2]] under none: 5
// CHECK-NEXT: count_shared known.cpp:[[#@LINE+1]] under second: 14
COUNTED(count_shared)
// CHECK-NEXT: end

Detached first(Queue &queue) {
  for (int i = 0; i < 3; ++i) {
    count_shared();
    co_await queue.yield();
  }
}

Detached second(Queue &queue) {
  for (int i = 0; i < 7; ++i) {
    count_shared();
    co_await queue.yield();
    count_shared();
  }
}

Detached hopper(ThreadPool &here, ThreadPool &there) {
  for (int i = 0; i < 20; ++i) {
    co_await here.schedule();
    count_shared();
    co_await there.schedule();
    count_shared();
  }
}

struct Local {
  ~Local() { count_destructor(); }
};

Task<> nested() {
  Local local;
  for (;;) {
    count_shared();
    co_await std::suspend_always{};
  }
}

Task<> child(bool throws) {
  count_shared();
  if (throws)
    throw 1;
  co_return;
}

Task<> nesting() {
  Task<> inner = nested();
  count_shared();
  inner.resume();
  count_shared();
  inner.resume();
  for (int i = 0; i < 10; ++i)
    co_await child(false);
  count_shared();
  try {
    co_await child(true);
    count_never();
  } catch (int) {
    count_shared();
  }
}

int main() {
  Queue queue;
  count_shared();
  first(queue);
  second(queue);
  for (int i = 0; i < 3; ++i) {
    queue.run_one();
    count_shared();
  }
  queue.run();
  nesting().resume();
  ThreadPool here;
  ThreadPool there;
  hopper(here, there);
  // Each round lets the coroutine make at least two of its hops.
  for (int i = 0; i < 21; ++i) {
    here.wait_idle();
    there.wait_idle();
  }
  count_shared();
}
