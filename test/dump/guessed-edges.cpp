// Where no awaiter points at a coroutine, its waiter is guessed. Creating it is not awaiting it.
// RUN: for level in -O0 -O2; do \
// RUN:   %clangxx -g $level %instrument %s %runtime -o app; \
// RUN:   for scene in wrapped late by_name indirect detached scheduler; do \
// RUN:     %{edges} ./app $scene; \
// RUN:   done | %{exact} %s; \
// RUN: done
// RUN: %coinstr dump wrapped.trace | FileCheck %s --check-prefix=TEXT
// RUN: %coinstr dump --tree wrapped.trace | FileCheck %s --check-prefix=TREE

#include "Inputs/scenes.h"
#include "scheduler.h"
#include "task.h"

#include <vector>

using Handle = std::coroutine_handle<>;

static Event never;

static Task<> fetch() {
  co_await never;
}

static Task<> quick() {
  co_return;
}

static Task<> wrap(Task<> task) {
  co_await task;
}

static Detached background() {
  co_await never;
}

// A when_all whose name gives no hint. It resumes all but the last, and transfers to that.
struct Together : std::suspend_always {
  Handle await_suspend(Handle) const {
    for (size_t i = 0; i + 1 < tasks.size(); ++i)
      tasks[i].resume();
    return tasks.back().handle;
  }
  std::vector<Task<>> &tasks;
};

static Detached page() {
  background();
  std::vector<Task<>> tasks;
  tasks.push_back(wrap(quick()));
  for (int i = 0; i < 3; ++i)
    tasks.push_back(wrap(fetch()));
  co_await Together{{}, tasks};
}

//      CHECK:== wrapped, 10 live
// CHECK-NEXT:background: co_await never;
// CHECK-NEXT:page: co_await Together{{.*}}
// CHECK-NEXT:  ? wrap: co_await task;
// CHECK-NEXT:    fetch: co_await never;
// CHECK-NEXT:  ? wrap: co_await task;
// CHECK-NEXT:    fetch: co_await never;
// CHECK-NEXT:  ? wrap: co_await task;
// CHECK-NEXT:    fetch: co_await never;
// CHECK-NEXT:quick finished
// CHECK-NEXT:wrap finished
// TEXT:      3 stacks
// TEXT-NEXT:   fetch guessed-edges.cpp:{{[0-9]+}} awaits Queue::Yield{{$}}
// TEXT-NEXT:   wrap guessed-edges.cpp:{{[0-9]+$}}
// TEXT-NEXT:   page guessed-edges.cpp:{{[0-9]+}} awaits Together (guessed)
// TREE:      {{^}}page guessed-edges.cpp
// TREE-NEXT: └─ 3 × wrap {{.*}} (guessed)
// TREE-NEXT:    └─ 3 × fetch
static void wrapped() {
  page();
}

static Detached drive(Task<> &task) {
  co_await task;
}

// Makes its wrappers only once the parent has suspended.
struct Drive : std::suspend_always {
  void await_suspend(Handle) const {
    for (Task<> &task : tasks)
      drive(task);
  }
  std::vector<Task<>> &tasks;
};

static Detached driver() {
  std::vector<Task<>> tasks;
  tasks.push_back(fetch());
  tasks.push_back(fetch());
  co_await Drive{{}, tasks};
}

// CHECK-NEXT:== late, 5 live
// CHECK-NEXT:driver: co_await Drive{{.*}}
// CHECK-NEXT:  ? drive: co_await task;
// CHECK-NEXT:    fetch: co_await never;
// CHECK-NEXT:  ? drive: co_await task;
// CHECK-NEXT:    fetch: co_await never;
static void late() {
  driver();
}

struct WaitGroup : std::suspend_always {
  void await_suspend(Handle) const {}
};

static Detached supervisor() {
  background();
  background();
  co_await WaitGroup();
}

// CHECK-NEXT:== by_name, 3 live
// CHECK-NEXT:supervisor: co_await WaitGroup();
// CHECK-NEXT:  ? background: co_await never;
// CHECK-NEXT:  ? background: co_await never;
static void by_name() {
  supervisor();
}

// Points at the handle, and not at the frame.
struct Through : std::suspend_always {
  Handle await_suspend(Handle) const { return task.handle; }
  Task<> &task;
};

static Task<> second(Task<> given) {
  co_await Through{{}, given};
}

static Detached first() {
  Task<> own = second(fetch());
  co_await Through{{}, own};
}

// CHECK-NEXT:== indirect, 3 live
// CHECK-NEXT:first: co_await Through{{.*}}
// CHECK-NEXT:  ? second: co_await Through{{.*}}
// CHECK-NEXT:    ? fetch: co_await never;
static void indirect() {
  first();
}

static Queue queue;

static Detached session() {
  co_await queue.yield();
  co_await never;
}

struct Accept : std::suspend_always {
  void await_suspend(Handle) const {}
};

static Detached listener() {
  session();
  session();
  co_await Accept();
}

// CHECK-NEXT:== detached, 3 live
// CHECK-NEXT:listener: co_await Accept();
// CHECK-NEXT:session: co_await never;
// CHECK-NEXT:session: co_await never;
static void detached() {
  listener();
  queue.run();
}

static Task<> gives_way(Task<> *const &next) {
  co_await Through{{}, *next};
}

// CHECK-NEXT:== scheduler, 2 live
// CHECK-NEXT:fetch: co_await never;
// CHECK-NEXT:gives_way: co_await Through{{.*}}
//  CHECK-NOT:{{.}}
static void scheduler() {
  Task<> *next = nullptr;
  Task<> one = gives_way(next), other = fetch();
  next = &other;
  one.resume();
  die();
}

int main(int, char **argv) {
  return play(argv[1], {{"wrapped", wrapped},
                        {"late", late},
                        {"by_name", by_name},
                        {"indirect", indirect},
                        {"detached", detached},
                        {"scheduler", scheduler}});
}
