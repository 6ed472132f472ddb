// A live coroutine costs its record of 128 bytes and a pointer, which malloc rounds up to 16. A
// destroyed one costs nothing, whoever destroyed it.
// RUN: %clangxx -O2 -I%src/abi %s -o plain
// RUN: %clangxx -O2 %instrument %s %runtime -o app
// RUN: ./plain > plain.out
// RUN: COINSTR_OPTIONS=output=trace:history=1M ./app > app.out
// RUN: read plain_live _ < plain.out; read live growth < app.out; cat plain.out app.out
// RUN: test $((live - plain_live)) -le 146
// RUN: test $growth -le 4
// RUN: %python -m show_counts trace | FileCheck %s
// CHECK: coroutines created=1600000 finished=0 cancelled=1600000 live=0

#include "resident.h"
#include "task.h"
#include "thread_pool.h"

#include <coinstr.h>
#include <cstdio>

constexpr long batch = 200000;
static std::coroutine_handle<> frames[batch];

static Task<> idle() {
  co_return;
}

static void create(long count) {
  for (long i = 0; i < count; ++i)
    frames[i] = idle().release();
}

COINSTR_IGNORE static Detached destroy_on(ThreadPool &pool, long count) {
  co_await pool.schedule();
  for (long i = 0; i < count; ++i)
    frames[i].destroy();
}

// Prints the bytes for each live coroutine, then for each that came and went.
int main() {
  ThreadPool pool;
  auto cycle = [&pool](long count) {
    create(count);
    long resident = resident_bytes();
    destroy_on(pool, count);
    pool.wait_idle();
    return resident;
  };
  for (int i = 0; i < 200; ++i)
    cycle(1000);
  long empty = resident_bytes();
  long full = cycle(batch);
  long later = 0;
  for (int i = 0; i < 6; ++i)
    later = cycle(batch);
  std::printf("%ld %ld\n", (full - empty) / batch, (later - full) / (6 * batch));
}
