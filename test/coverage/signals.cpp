// A handler's hits are exact, though it interrupts probes of both kinds, and the same counter.
// RUN: %clangxx -g -O2 %{guards} %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app > calls
// RUN: %coinstr coverage --json trace > json
// RUN: jq '[.guards[] | select(.function == "helper()") | .hits] | add' json | diff - calls
// RUN: jq -e '.losses.guard_hits == 0' json

#include "Inputs/counted.h"
#include "task.h"

#include <csignal>
#include <cstdio>
#include <sys/time.h>

COUNTED(helper)

volatile std::sig_atomic_t signals;
long calls;

void on_signal(int /*number*/) {
  helper();
  signals = signals + 1;
}

Task<> spin() {
  for (;;) {
    for (int i = 0; i < 8; ++i, ++calls)
      helper();
    co_await std::suspend_always{};
  }
}

int main() {
  (void)std::signal(SIGALRM, on_signal);
  itimerval often = {{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &often, nullptr);
  Task<> task = spin();
  while (signals < 2000)
    task.resume();
  (void)std::signal(SIGALRM, SIG_IGN);
  std::printf("%ld\n", calls + signals);
}
