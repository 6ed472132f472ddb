// coinstr_current_id() is the ID that the trace has, wherever it is asked for.
// DEFINE: %{check} = -o app; rm -f trace; COINSTR_OPTIONS=output=trace ./app > ids; \
// DEFINE:   %coinstr events --json trace | jq 'select(.event == "create").id' | diff - ids; \
// DEFINE:   sort -u ids | count 1004; jq -se 'all(. > 0 and . < 9007199254740992)' ids
// RUN: %clang -std=c11 -Wall -Wextra -Wpedantic -Werror -I%src/abi -c %S/Inputs/id-from-c.c
// RUN: %clangxx -g -O0 %instrument %s id-from-c.o %runtime %{check}
// RUN: %clangxx -g -O2 %instrument %s id-from-c.o %shared_runtime %{check}

#include "awaiters.h"
#include "task.h"
#include "thread_pool.h"

#include <cassert>
#include <cinttypes>
#include <coinstr.h>
#include <cstdio>

extern "C" uint64_t id_from_c();

static uint64_t announce() {
  std::printf("%" PRIu64 "\n", coinstr_current_id());
  return coinstr_current_id();
}

static Detached brief() {
  announce();
  co_return;
}

// A suspended frame's destructors are the destroyer's work.
struct DestroyedBy {
  ~DestroyedBy() { assert(coinstr_current_id() == id); }
  uint64_t id;
};

static Eager nested(uint64_t destroyer) {
  DestroyedBy check{destroyer};
  uint64_t id = announce();
  for (;;) {
    co_await std::suspend_always{};
    assert(coinstr_current_id() == id);
  }
}

static Task<> awaited() {
  announce();
  co_return;
}

static Detached parent(ThreadPool &pool) {
  uint64_t id = announce();
  assert(id_from_c() == id);
  {
    Eager child = nested(id);
    assert(coinstr_current_id() == id);
    child.resume();
    assert(coinstr_current_id() == id);
  }
  assert(coinstr_current_id() == id);
  co_await awaited();
  assert(coinstr_current_id() == id);
  co_await awaiters::SuspendIf(false);
  assert(coinstr_current_id() == id);
  try {
    co_await awaiters::ThrowInSuspend<void>{};
  } catch (int) {
    assert(coinstr_current_id() == id);
  }
  co_await pool.schedule();
  assert(coinstr_current_id() == id);
  // Frames and records are reused here; IDs must not be.
  for (int i = 0; i < 500; ++i)
    brief();
}

int main() {
  assert(coinstr_current_id() == 0);
  ThreadPool pool;
  parent(pool);
  assert(coinstr_current_id() == 0);
  pool.wait_idle();
  for (int i = 0; i < 500; ++i)
    brief();
  nested(0);
  assert(coinstr_current_id() == 0);
}
