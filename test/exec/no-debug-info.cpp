// Without -g, sites are still told apart, and the report says how to get lines.
// RUN: %clangxx -O2 %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app
// RUN: %python -m show_counts trace | FileCheck %s
// RUN: %coinstr report trace 2>&1 | FileCheck %s --check-prefix=HINT
// HINT: {{[ `']-g}}

#include "scheduler.h"
#include "task.h"

// CHECK: function worker(Queue&) {{.*}} created=1 finished=1 cancelled=0 live=0 slices=6
// CHECK-DAG: await {{.*}} resumes=2 declined=0 {{.*}}Queue::Yield
// CHECK-DAG: await {{.*}} resumes=3 declined=0 {{.*}}Queue::Yield
Detached worker(Queue &queue) {
  for (int i = 0; i < 2; ++i)
    co_await queue.yield();
  for (int i = 0; i < 3; ++i)
    co_await queue.yield();
}

int main() {
  Queue queue;
  worker(queue);
  queue.run();
}
