// Probes share a clock reading only where nothing can take time. One scenario runs many times,
// each with a delay in just one place, and the events around that place must be as far apart.
// DEFINE: %{check} = %instrument %s %runtime -o app; rm -f trace; \
// DEFINE:   COINSTR_OPTIONS=output=trace ./app | %python %S/Inputs/check_gaps.py trace
// RUN: %clangxx -g -O2 -DDELAY=Sleep %{check}
// RUN: %clangxx -g -O2 -DDELAY=Loop %{check}
// RUN: %clangxx -g -O2 -DDELAY=Loop -DCHILD='[[gnu::noinline]]' %{check}
// RUN: %clangxx -g -O2 -DDELAY=Fill %{check}
// RUN: %if x86_64 %{ %clangxx -g -O2 -DDELAY=Assembly %{check} %}

#include "Inputs/delays.h"
#include "task.h"

#include <coinstr.h>
#include <cstdio>

#ifndef CHILD
#define CHILD
#endif
#ifndef DELAY
#define DELAY Sleep
#endif

// The scenario's events:
//   0 parent create    4 child suspend     8 child decline   12 parent suspend
//   1 parent suspend   5 parent suspend    9 child finish    13 parent resume
//   2 parent resume    6 child resume     10 parent resume   14 parent finish
//   3 child create     7 child suspend    11 child destroy   15 parent destroy
#define PLACES(X)                                                                                  \
  X(before_start, 1, 2)                                                                            \
  X(before_call, 2, 3)                                                                             \
  X(get_return_object, 3, 4)                                                                       \
  X(initial_await_suspend, 4, 5)                                                                   \
  X(await_ready, 4, 5)                                                                             \
  X(before_transfer, 5, 6)                                                                         \
  X(untraced_relay, 5, 6)                                                                          \
  X(child_body, 6, 7)                                                                              \
  X(declining_await_suspend, 7, 8)                                                                 \
  X(after_decline, 8, 9)                                                                           \
  X(final_await_suspend, 9, 10)                                                                    \
  X(await_resume, 10, 11)                                                                          \
  X(after_destroy, 11, 12)                                                                         \
  X(before_noop_transfer, 12, 13)                                                                  \
  X(after_noop_transfer, 12, 13)                                                                   \
  X(last_slice, 13, 14)                                                                            \
  X(before_destroy, 14, 15)

#define ENUMERATE(name, from, to) name,
enum class At { PLACES(ENUMERATE) };

using Handle = std::coroutine_handle<>;

template <At chosen> struct Scenario {
  [[gnu::always_inline]] static void at(At place) {
    if (place == chosen)
      DELAY::spend();
  }

  template <bool is_child> struct Promise : Result<void> {
    struct Initial : std::suspend_always {
      void await_suspend(Handle) const {
        if (is_child)
          at(At::initial_await_suspend);
      }
    };
    struct Final : std::suspend_always {
      Handle await_suspend(std::coroutine_handle<Promise> self) const noexcept {
        if (is_child)
          at(At::final_await_suspend);
        return self.promise().continuation;
      }
    };
    Owner<Promise> get_return_object() {
      if (is_child)
        at(At::get_return_object);
      return Owner<Promise>(std::coroutine_handle<Promise>::from_promise(*this));
    }
    Initial initial_suspend() { return {}; }
    Final final_suspend() noexcept { return {}; }
    void unhandled_exception() {}
    Handle continuation = std::noop_coroutine();
  };

  struct Decline : std::suspend_always {
    bool await_suspend(Handle) const {
      at(At::declining_await_suspend);
      return false;
    }
  };

  struct Transfer : std::suspend_always {
    Handle await_suspend(Handle) const {
      if (target == std::noop_coroutine())
        at(At::before_noop_transfer);
      return target;
    }
    Handle target;
  };

  struct Join {
    bool await_ready() const {
      at(At::await_ready);
      return false;
    }
    Handle await_suspend(Handle parent) const {
      child.promise().continuation = parent;
      at(At::before_transfer);
      if (chosen != At::untraced_relay)
        return child;
      return relay(child).release();
    }
    void await_resume() const { at(At::await_resume); }
    std::coroutine_handle<Promise<true>> child;
  };

  COINSTR_IGNORE static Owner<Promise<false>> relay(Handle next) {
    at(At::untraced_relay);
    co_await Transfer{{}, next};
  }

  CHILD static Owner<Promise<true>> child() {
    at(At::child_body);
    co_await Decline{};
    at(At::after_decline);
  }

  static Owner<Promise<false>> parent() {
    at(At::before_call);
    {
      auto task = child();
      co_await Join{task.handle};
    }
    at(At::after_destroy);
    co_await Transfer{{}, std::noop_coroutine()};
    at(At::last_slice);
  }

  static void run() {
    auto task = parent();
    at(At::before_start);
    task.resume();
    at(At::after_noop_transfer);
    task.resume();
    at(At::before_destroy);
  }
};

// Twice, since the first probe of a site takes a slow path.
#define RUN_SCENARIO(name, from, to)                                                               \
  for (int i = 0; i < 2; ++i) {                                                                    \
    Scenario<At::name>::run();                                                                     \
    std::printf(#name " " #from " " #to " %ld\n", DELAY::least_ns);                                \
  }

int main() {
  [[maybe_unused]] DELAY delay;
  PLACES(RUN_SCENARIO)
}
