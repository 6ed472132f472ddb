// Suspended time and run time are within 1% of what the program measures with the system's clock.
// RUN: %clangxx -g -O2 %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app > bounds
// RUN: %python %S/Inputs/check_times.py trace < bounds
// RUN: %python -m check_replay trace

#include "task.h"
#include "timing.h"

#include <cstdio>

// The program reads its clock on both sides of each probe, so load only widens the bounds.
struct Bounds {
  void print(const char *name) const { std::printf("%s %ld %ld\n", name, least, most); }
  int64_t least = 0;
  int64_t most = 0;
};

static Bounds suspended, parent_run, child_run;

template <class Work> int64_t time_of(Work work) {
  int64_t start = now_ns();
  work();
  return now_ns() - start;
}

static Eager waiter() {
  for (int i = 0; i < 20; ++i) {
    int64_t start = now_ns();
    co_await std::suspend_always{};
    suspended.most += now_ns() - start;
  }
}

static Detached child() {
  child_run.least = time_of([] { spin_ms(30); });
  co_return;
}

static Detached parent() {
  parent_run.least += time_of([] { sleep_ms(10); });
  child_run.most = time_of(child);
  parent_run.least += time_of([] { spin_ms(10); });
  co_return;
}

int main() {
  Eager sleeper = waiter();
  for (int i = 0; !sleeper.done(); ++i) {
    suspended.least += time_of([i] { sleep_ms(i); });
    sleeper.resume();
  }
  parent_run.most = time_of(parent) - child_run.least;
  suspended.print("waiter");
  parent_run.print("parent");
  child_run.print("child");
}
