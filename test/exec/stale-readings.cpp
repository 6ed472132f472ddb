// A resumer hands its clock reading to the frame that it jumps to. The reading must not serve a
// later resume, a later frame at that address, or a loop of transfers for ever.
// RUN: %clangxx -O2 -c %S/Inputs/untraced-library.cpp
// RUN: %clangxx -g -O2 %instrument %s untraced-library.o %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app
// RUN: %coinstr events --json trace > events
// DEFINE: %{last_waits} = group_by(.id) | map(.[-3].time_ns - .[-4].time_ns)

#include "awaiters.h"
#include "task.h"

#include <coinstr.h>

using namespace awaiters;

void resume_later(Handle handle);

// Every frame of this type has the same address.
struct ReusedPromise : EagerPromise {
  static void *operator new(std::size_t) { return storage; }
  static void operator delete(void *) {}
  auto get_return_object() {
    return Owner<ReusedPromise>(std::coroutine_handle<ReusedPromise>::from_promise(*this));
  }
  alignas(64) static inline char storage[1024];
};

[[gnu::noinline]] Eager transfer_to(Handle target) {
  co_await TransferTo(target);
}

// RUN: jq -se 'map(select(.function == "resumed_twice()")) | %{last_waits} | length == 3 and min > 1.9e6' events
[[gnu::noinline]] Eager resumed_twice() {
  co_await std::suspend_always{};
  co_await std::suspend_always{};
}

[[gnu::noinline]] COINSTR_IGNORE Owner<ReusedPromise> untraced() {
  co_await std::suspend_always{};
}

// RUN: jq -se 'map(select(.function == "successor()")) | %{last_waits} | length == 3 and min > 1.9e6' events
[[gnu::noinline]] Owner<ReusedPromise> successor() {
  co_await std::suspend_always{};
}

// RUN: jq -se 'map(select(.function == "spinner()").time_ns) | unique | length > 1000' events
[[gnu::noinline]] Eager spinner() {
  for (int i = 0; i < 20000; ++i)
    co_await TransferToSelf{};
}

int main() {
  // The first pass takes the slow paths.
  for (int pass = 0; pass < 3; ++pass) {
    Eager twice = resumed_twice();
    transfer_to(twice.handle).release();
    resume_later(twice.handle);

    transfer_to(untraced().release()).release();
    resume_later(successor().handle);
  }
  spinner();
}
