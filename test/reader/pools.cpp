// One hop out of a pool of threads shows, however many there are within it.
// RUN: %clangxx -g %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=both ./app stray
// RUN: %coinstr report --limit 2 both | FileCheck %s
// RUN: %coinstr report --json both | jq -e '[.routes[] | select(.leaves_pool) | .hops] == [1, 1]'
// RUN: COINSTR_OPTIONS=output=within ./app
// RUN: %coinstr report within | FileCheck %s --check-prefix=WITHIN
#include "task.h"

#include <pthread.h>
#include <thread>

std::coroutine_handle<> parked;

struct Park : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) { parked = self; }
};

Detached serve() {
  for (int i = 0; i < 10; i++)
    co_await Park{};
  for (int i = 0; i < 10; i++)
    co_await Park{};
  // CHECK:      Hops between threads (2 of 3;
  // CHECK-NOT:  disk
  // CHECK:      Hops to another pool of threads
  // CHECK-NEXT: hops site route
  // CHECK-NEXT: 2 serve pools.cpp:[[@LINE+5]] io-* → disk
  // CHECK-EMPTY:
  // WITHIN:     Hops between threads
  // WITHIN-NOT: another pool
  // WITHIN:     Run time by thread
  co_await Park{};
}

void run_on(const char *name, void (*work)()) {
  std::thread([=] {
    pthread_setname_np(pthread_self(), name);
    work();
  }).join();
}

int main(int count, char **) {
  for (const char *last : {"io-9", "io-10"}) {
    run_on("io-9", [] { serve(); });
    for (int i = 0; i < 20; i++)
      run_on(i % 2 ? last : "io-1", [] { parked.resume(); });
    run_on(count > 1 ? "disk" : "io-1", [] { parked.resume(); });
  }
}
