// Threads that come and go leave exact totals, in bounded memory.
// RUN: %{build_app}
// RUN: COINSTR_OPTIONS=output=trace,history=1M ./app
// RUN: %coinstr report --json trace > report
// RUN: %{counts} report | FileCheck %s
// RUN: test "$(jq '[.threads[].slices] | add' report)" = 400000
// RUN: test "$(stat -c %%s trace)" -lt 12000000
// CHECK: created=200000 finished=200000 live=0 resumes=200000 hops=0

#include "Inputs/work.h"

#include <pthread.h>
#include <sys/resource.h>

pthread_key_t late;

// The key is made after the runtime's, so its destructor runs after the runtime's too.
void *visit(void *) {
  run_steps(1);
  static int made = pthread_key_create(&late, [](void *) { run_steps(1); });
  require(made == 0);
  pthread_setspecific(late, &late);
  return nullptr;
}

long run_threads(int count) {
  for (int i = 0; i < count; ++i) {
    pthread_t thread{};
    require(pthread_create(&thread, nullptr, visit, nullptr) == 0);
    pthread_join(thread, nullptr);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main() {
  long kilobytes = run_threads(20000);
  require(run_threads(80000) - kilobytes < 1000);
}
