// Forking while other threads are in probes, or from a signal handler, hangs and disturbs nothing.
// RUN: %{build_app}
// RUN: COINSTR_OPTIONS=output=trace.%%p ./app > expected 2> warnings
// RUN: read pid created < expected
// RUN: %coinstr report --json trace.$pid | %{counts} | FileCheck %s -DN=$created --check-prefix=PARENT
// RUN: rm trace.$pid
// RUN: for t in trace.*; do %coinstr report --json $t | %{counts}; done | sed 's/live=[0-9]*//' | \
// RUN:   uniq -c | FileCheck %s

// PARENT: created=[[N]] finished=[[N]] live=0 resumes=[[N]] hops=0
// CHECK: 30 created=300 finished=300 resumes=300 hops=0

#include "Inputs/work.h"

#include <atomic>
#include <csignal>
#include <sys/time.h>
#include <thread>

std::atomic<bool> stop;
std::atomic<long> created;
volatile sig_atomic_t signal_forks;
volatile sig_atomic_t is_child;

void churn() {
  while (!stop) {
    std::thread([] { run_steps(500); }).join();
    created += 500;
  }
}

void fork_from_threads() {
  std::jthread first(churn);
  std::jthread second(churn);
  for (int i = 0; i < 30; ++i) {
    pid_t child = fork();
    if (child == 0) {
      run_steps(300);
      _exit(0);
    }
    await_success(child);
  }
  stop = true;
}

void on_alarm(int) {
  pid_t child = fork();
  if (child == 0) {
    is_child = true;
    return;
  }
  await_success(child);
  signal_forks = signal_forks + 1;
  ualarm(signal_forks < 30 ? 300 : 0, 0);
}

// Each child returns into whatever was interrupted, most often a probe.
void fork_from_handler() {
  std::signal(SIGALRM, on_alarm);
  ualarm(300, 0);
  while (signal_forks < 30) {
    run_steps(1);
    ++created;
    if (is_child) {
      char trace[32];
      std::snprintf(trace, sizeof trace, "trace.%d", getpid());
      run_steps(2000);
      unlink(trace);
      _exit(0);
    }
  }
}

int main() {
  run_steps(1);
  ++created;
  fork_from_handler();
  fork_from_threads();
  std::printf("%d %ld\n", getpid(), created.load());
}
