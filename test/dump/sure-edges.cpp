// A coroutine awaits the one at whose frame or promise its awaiter points, and no other.
// RUN: for level in -O0 -O2; do \
// RUN:   %clangxx -g $level %instrument %s %runtime -o app; \
// RUN:   for scene in lazy eager shared elided reused context generator left_over deadlock; do \
// RUN:     %{edges} ./app $scene; \
// RUN:   done | %{exact} %s; \
// RUN: done
// RUN: %coinstr dump shared.trace | FileCheck %s --check-prefix=SHARED
// RUN: %coinstr dump --json elided.trace | jq -e '.stacks[0].bytes == .coroutines[0].frame_bytes'
// RUN: %coinstr dump reused.trace | FileCheck %s --check-prefix=GONE

#include "Inputs/scenes.h"
#include "scheduler.h"
#include "task.h"

using Handle = std::coroutine_handle<>;

// Waits for ever, holding a pointer.
struct Hold : std::suspend_always {
  explicit Hold(const void *address) : pointer(address) {}
  const void *pointer;
};

// Gives the address of the coroutine's frame.
struct Self : std::suspend_always {
  bool await_suspend(Handle self) {
    address = self.address();
    return false;
  }
  void *await_resume() const { return address; }
  void *address = nullptr;
};

static Event never;

static Task<> leaf() {
  co_await never;
}

static Task<> middle() {
  co_await leaf();
}

// The one that creates a task need not be the one that awaits it.
static Detached run(Task<> task) {
  co_await task;
}

static Detached maker() {
  run(middle());
  Task<> unused = leaf();
  co_await never;
}

//      CHECK:== lazy, 5 live
// CHECK-NEXT:leaf not started
// CHECK-NEXT:maker: co_await never;
// CHECK-NEXT:run: co_await task;
// CHECK-NEXT:  middle: co_await leaf();
// CHECK-NEXT:    leaf: co_await never;
static void lazy() {
  maker();
}

static Eager started() {
  co_await never;
}

static Detached by_frame() {
  Eager child = started();
  co_await Hold(child.handle.address());
}

static Detached by_promise() {
  Eager child = started();
  co_await Hold(&child.handle.promise());
}

// CHECK-NEXT:== eager, 4 live
// CHECK-NEXT:by_frame: co_await Hold(child.handle.address());
// CHECK-NEXT:  started: co_await never;
// CHECK-NEXT:by_promise: co_await Hold(&child.handle.promise());
// CHECK-NEXT:  started: co_await never;
static void eager() {
  by_frame();
  by_promise();
}

static Detached subscriber(void *promise) {
  co_await Hold(promise);
}

// CHECK-NEXT:== shared, 5 live
// CHECK-NEXT:subscriber: co_await Hold(promise);
// CHECK-NEXT:  middle: co_await leaf();
// CHECK-NEXT:    leaf: co_await never;
// CHECK-NEXT:subscriber: co_await Hold(promise);
// CHECK-NEXT:  middle: co_await leaf();
// CHECK-NEXT:    leaf: co_await never;
// CHECK-NEXT:subscriber: co_await Hold(promise);
// CHECK-NEXT:  middle: co_await leaf();
// CHECK-NEXT:    leaf: co_await never;
// SHARED:      2 stacks
// SHARED-NEXT:   leaf
// SHARED-NEXT:   middle {{.*}} (shared)
// SHARED-NEXT:   subscriber
// SHARED:      1 stack
static void shared() {
  Task<> task = middle();
  task.resume();
  for (int i = 0; i < 3; ++i)
    subscriber(&task.handle.promise());
  die();
}

static long allocations;

[[gnu::noinline]] void *operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}

static Task<> inner() {
  co_await std::suspend_always();
}

static Task<> outer() {
  Task<> child = inner();
  co_await Hold(child.handle.address());
}

// CHECK-NEXT:== elided, 2 live
// CHECK-NEXT:outer: co_await Hold(child.handle.address());
// CHECK-NEXT:  inner not started
static void elided() {
  Task<> (*volatile make)() = outer;
  make().release().resume();
#ifdef __OPTIMIZE__
  if (allocations != 1)
    std::abort();
#endif
}

// Every frame of this type has the same address.
struct Slot {
  struct promise_type : EagerPromise {
    static void *operator new(std::size_t) { return storage; }
    static void operator delete(void *) {}
    Slot get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
  };
  Handle handle;
  alignas(16) static inline char storage[1024];
};

[[gnu::noinline]] static Slot first_tenant() {
  co_await std::suspend_always();
}

[[gnu::noinline]] static Slot second_tenant() {
  co_await std::suspend_always();
}

static Detached landlord(Slot (*tenant)()) {
  co_await Hold(tenant().handle.address());
}

// CHECK-NEXT:== reused, 3 live
// CHECK-NEXT:landlord: co_await Hold(tenant().handle.address());
// CHECK-NEXT:  second_tenant: co_await std::suspend_always();
// CHECK-NEXT:landlord: co_await Hold(tenant().handle.address()); (destroyed)
// GONE: #1 awaits #2 first_tenant, which has been destroyed
static void reused() {
  landlord(first_tenant);
  Handle::from_address(Slot::storage).destroy();
  usleep(1);
  landlord(second_tenant);
}

static Task<> points_up(void *root) {
  co_await Hold(root);
}

static Task<> between(void *root) {
  co_await points_up(root);
}

static Detached root() {
  co_await between(co_await Self());
}

static Detached points_inside(long *local) {
  co_await Hold(local);
}

static Detached has_local() {
  long local = 0;
  points_inside(&local);
  co_await Hold(co_await Self());
}

// CHECK-NEXT:== context, 5 live
// CHECK-NEXT:has_local: co_await Hold(co_await Self());
// CHECK-NEXT:points_inside: co_await Hold(local);
// CHECK-NEXT:root: co_await between(co_await Self());
// CHECK-NEXT:  between: co_await points_up(root);
// CHECK-NEXT:    points_up: co_await Hold(root);
static void context() {
  root();
  has_local();
}

struct Stream {
  struct promise_type : EagerPromise {
    Stream get_return_object() { return {}; }
    Hold yield_value(void *consumer) { return Hold(consumer); }
  };
};

static Stream producer(void *consumer) {
  co_yield consumer;
}

// CHECK-NEXT:== generator, 2 live
// CHECK-NEXT:producer: co_yield consumer;
// CHECK-NEXT:started: co_await never;
static void generator() {
  producer(started().release().address());
}

// As if its second field were not initialised, and held an earlier await's handle.
struct Stale : std::suspend_always {
  explicit Stale(void *old) : next(old) {}
  Event *event = &never;
  void *next;
};

static Detached careless(void *old) {
  co_await Stale(old);
}

// CHECK-NEXT:== left_over, 4 live
// CHECK-NEXT:careless: co_await Stale(old);
// CHECK-NEXT:run: co_await task;
// CHECK-NEXT:  middle: co_await leaf();
// CHECK-NEXT:    leaf: co_await never;
static void left_over() {
  Task<> task = middle();
  void *frame = task.handle.address();
  run(static_cast<Task<> &&>(task));
  careless(frame);
}

static Task<> rival(void *const &other) {
  co_await Hold(other);
}

// The cycle is broken, and no coroutine is lost.
// CHECK-NEXT:== deadlock, 3 live
// CHECK-NEXT:subscriber: co_await Hold(promise);
// CHECK-NEXT:  rival: co_await Hold(other);
// CHECK-NEXT:    rival: co_await Hold(other);
//  CHECK-NOT:{{.}}
static void deadlock() {
  void *frames[2];
  frames[0] = rival(frames[1]).release().address();
  frames[1] = rival(frames[0]).release().address();
  Handle::from_address(frames[0]).resume();
  Handle::from_address(frames[1]).resume();
  subscriber(frames[0]);
}

int main(int, char **argv) {
  return play(argv[1], {{"lazy", lazy},
                        {"eager", eager},
                        {"shared", shared},
                        {"elided", elided},
                        {"reused", reused},
                        {"context", context},
                        {"generator", generator},
                        {"left_over", left_over},
                        {"deadlock", deadlock}});
}
