// What is a blocking call and what is not, without a watcher and with one.
// RUN: %{build} -O2 -lsqlite3
// RUN: COINSTR_OPTIONS="output=trace stall=10s" ./app 20
// RUN: %{findings} trace | FileCheck %s %{only}
// RUN: COINSTR_OPTIONS=stall=10s %coinstr record -o watched -- ./app 200
// RUN: %{findings} watched | FileCheck %s %{only} --check-prefixes=CHECK,WATCHED
// RUN: not %coinstr check watched | FileCheck %s --check-prefix=STACK
// STACK: blocking-call: busy_database blocked
// STACK-NEXT: on app
// STACK-NEXT: native stack:
// STACK: sqlite3_step in libsqlite3
// STACK: busy_database{{.*}} at blocking.cpp
// STACK: async stack:
// STACK-NEXT: busy_database
// STACK-NEXT: help:
#include "Inputs/work.h"
#include "scheduler.h"
#include "task.h"

#include <cstdio>
#include <fcntl.h>
#include <future>
#include <mutex>
#include <sqlite3.h>
#include <thread>
#include <unistd.h>

Queue queue;
long delay_ms;
int pipe_ends[2];

// Acts once the main thread has been asleep for the delay.
template <class Action> std::jthread later(Action action) {
  return std::jthread([action] {
    for (char state = 'R'; state != 'S'; sleep_ms(1)) {
      FILE *file = std::fopen("/proc/self/stat", "r");
      if (std::fscanf(file, "%*d %*s %c", &state) != 1 || std::fclose(file))
        std::abort();
    }
    sleep_ms(delay_ms);
    action();
  });
}

void write_byte() {
  if (write(pipe_ends[1], "x", 1) != 1)
    std::abort();
}

// The two slices begin at one await, and each has its own call.
Detached sleeps_or_reads(bool sleeps) {
  co_await queue.yield();
  // CHECK: blocking-call sleeps_or_reads(bool) line [[@LINE-1]] x1: sleeps_or_reads blocked its thread for {{[0-9.]+ m?s}} between the await at blocking.cpp:[[@LINE-1]] and
  // CHECK: blocking-call sleeps_or_reads(bool) line [[@LINE-2]] x1:
  // RUN: %{findings} watched | FileCheck %s --check-prefix=BRANCH
  if (char byte; sleeps) {
    // BRANCH-DAG: and the await at blocking.cpp:[[@LINE+2]], in clock_nanosleep called from sleeps_or_reads at blocking.cpp:[[@LINE+1]]
    usleep(delay_ms * 1000);
    co_await queue.yield();
    // BRANCH-DAG: and its end, in read called from sleeps_or_reads at blocking.cpp:[[@LINE+1]]
  } else if (read(pipe_ends[0], &byte, 1) != 1) {
    std::abort();
  }
}

// CHECK: blocking-call buffered_read(_IO_FILE*) line [[@LINE+2]] x1:
// WATCHED-SAME: in read called from buffered_read
Detached buffered_read(FILE *stream) {
  if (char byte; std::fread(&byte, 1, 1, stream) != 1)
    std::abort();
  co_return;
}

// CHECK: blocking-call contended(std::mutex&) line [[@LINE+2]] x1:
// WATCHED-SAME: in futex called from contended
Detached contended(std::mutex &mutex) {
  std::lock_guard guard(mutex);
  co_return;
}

// CHECK: blocking-call gets_future({{.*}}) line [[@LINE+2]] x1:
// WATCHED-SAME: in futex called from gets_future
Detached gets_future(std::future<int> &future) {
  future.get();
  co_return;
}

// CHECK: blocking-call busy_database(sqlite3*) line [[@LINE+2]] x1:
// WATCHED-SAME: in clock_nanosleep called from busy_database
Detached busy_database(sqlite3 *database) {
  if (sqlite3_exec(database, "begin exclusive", nullptr, nullptr, nullptr) != SQLITE_BUSY)
    std::abort();
  co_return;
}

struct SleepyAwaiter : std::suspend_always {
  bool await_suspend(std::coroutine_handle<>) {
    sleep_ms(delay_ms);
    return false;
  }
};

Detached sleeps_in_awaiter() {
  // CHECK: blocking-call sleeps_in_awaiter() line [[@LINE+2]] x1: {{.*}} inside SleepyAwaiter::await_suspend
  // WATCHED-SAME: in clock_nanosleep
  co_await SleepyAwaiter{};
}

// CHECK: blocking-call many_naps() line [[@LINE+1]] x1:
Detached many_naps() {
  for (int i = 0; i < 20; i++)
    sleep_ms(1);
  co_return;
}

Detached innocent(std::mutex &free_mutex) {
  for (int i = 0; i < 3; i++) {
    co_await queue.yield();
    if (char byte; read(pipe_ends[0], &byte, 1) != -1)
      std::abort();
    std::lock_guard guard(free_mutex);
    compute_ms(15);
  }
}

sqlite3 *open_database() {
  sqlite3 *database = nullptr;
  sqlite3_open("database", &database);
  sqlite3_busy_timeout(database, delay_ms);
  return database;
}

int main(int, char **arguments) {
  delay_ms = std::atol(arguments[1]);
  if (pipe(pipe_ends))
    return 1;
  sleeps_or_reads(true);
  queue.run();
  {
    auto writer = later(write_byte);
    sleeps_or_reads(false);
    queue.run();
  }
  later(write_byte), buffered_read(fdopen(pipe_ends[0], "r"));

  std::mutex mutex;
  std::atomic<bool> is_locked;
  std::jthread holder([&] {
    std::lock_guard guard(mutex);
    is_locked = true;
    later([] {});
  });
  while (!is_locked) {
  }
  contended(mutex);

  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  later([&] { promise.set_value(1); }), gets_future(future);

  sqlite3_exec(open_database(), "begin exclusive", nullptr, nullptr, nullptr);
  busy_database(open_database());
  sleeps_in_awaiter();
  many_naps();

  fcntl(pipe_ends[0], F_SETFL, O_NONBLOCK);
  innocent(mutex);
  while (queue.run_one())
    sleep_ms(20);
}
