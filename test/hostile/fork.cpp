// A forked child has a trace of its own, in which what it inherited is neither created nor leaked.
// RUN: %{build_app}
// RUN: COINSTR_OPTIONS=output=trace ./app 2>&1 | FileCheck %s --check-prefix=OUT
// RUN: for t in trace trace.1 trace.2; do %coinstr report --json $t | %{counts}; done | FileCheck %s
// RUN: test ! -e trace.3
// RUN: for t in trace trace.1 trace.2; do %coinstr check $t; done
// RUN: %coinstr events --json trace.1 | jq -r 'select(.event == "create") | .label' | uniq -c | \
// RUN:   FileCheck %s --check-prefix=LABEL

// OUT: coinstr: {{.*}} writing {{.*}}trace.1
// OUT-NEXT: coinstr: {{.*}} writing {{.*}}trace.2
// OUT-NEXT: done

// CHECK: created=1003 finished=1003 live=0 resumes=1003 hops=0
// CHECK-NEXT: created=70 finished=72 live=1 resumes=71 hops=0
// CHECK-NEXT: created=5 finished=5 live=3 resumes=5 hops=0
// LABEL: 70 inherited

#include "Inputs/work.h"
#include "coinstr.h"

Task<> forks(const Task<> &waiting, pid_t &child) {
  coinstr_set_label("inherited");
  uint64_t id = coinstr_current_id();
  child = fork();
  require(coinstr_current_id() == id);
  if (child == 0) {
    run_steps(70);
    waiting.resume();
  }
  co_return;
}

// The middle process runs nothing instrumented, and so writes no trace.
void daemonise() {
  pid_t child = fork();
  if (child == 0) {
    pid_t grandchild = fork();
    if (grandchild == 0) {
      run_steps(5);
      std::exit(0);
    }
    await_success(grandchild);
    _exit(0);
  }
  await_success(child);
}

int main() {
  pid_t child = 0;
  Task<> waiting = step();
  Task<> left = step();
  Task<> forker = forks(waiting, child);
  forker.resume();
  if (child == 0) {
    left.release();
    return 0;
  }
  waiting.resume();
  left.resume();
  run_steps(1000);
  await_success(child);
  daemonise();
  std::puts("done");
}
