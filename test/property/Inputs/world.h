// What generated programs run in: a seeded scheduler, and awaiters that park in it.
#pragma once

#include "awaiters.h"
#include "ledger.h"

using namespace awaiters;
using namespace ledger;

inline unsigned state;
inline unsigned checksum;

inline unsigned roll(unsigned sides) {
  state = state * 1664525 + 1013904223;
  return (state >> 16) % sides;
}

inline void mix(unsigned value) {
  checksum = checksum * 31 + value;
}

// Shows in the output when, and whether, a local was destroyed.
struct Local {
  ~Local() { mix(value); }
  unsigned value;
};

// Counts the coroutines that are running beneath the current one. While there are any, no
// stranger may be resumed: it could destroy one of them.
struct Nested {
  Nested() { ++depth; }
  ~Nested() { --depth; }
  static inline int depth;
};

template <class Call> auto nested(Call call) {
  Nested scope;
  return call();
}

inline void resume_and_catch(Handle handle) {
  try {
    handle.resume();
  } catch (...) {
    mix(7);
  }
}

class Park : public std::suspend_always {
public:
  ~Park() {
    if (slot >= 0)
      leave();
  }

  void await_suspend(Handle self) {
    if (count == sizeof parked / sizeof *parked)
      std::abort();
    handle = self;
    slot = count++;
    parked[slot] = this;
  }

  // A parked coroutine chosen at random, or a null handle.
  static Handle take() {
    if (!count)
      return nullptr;
    Park *chosen = parked[roll(count)];
    chosen->leave();
    return chosen->handle;
  }

private:
  void leave() {
    parked[slot] = parked[--count];
    parked[slot]->slot = slot;
    slot = -1;
  }

  static inline Park *parked[1 << 14];
  static inline int count;
  Handle handle;
  int slot = -1;
};

struct ParkUnlessReady : Park {
  bool await_ready() const { return roll(2); }
  unsigned await_resume() const { return roll(3); }
};

struct ParkOrDecline : Park {
  bool await_suspend(Handle self) {
    if (roll(2))
      return false;
    Park::await_suspend(self);
    return true;
  }
  unsigned await_resume() const { return roll(3); }
};

struct ParkOrThrow : Park {
  void await_suspend(Handle self) {
    if (roll(2))
      throw Failure{};
    Park::await_suspend(self);
  }
};

// May pick itself.
struct ParkAndTransfer : Park {
  Handle await_suspend(Handle self) {
    Park::await_suspend(self);
    return Nested::depth ? std::noop_coroutine() : take();
  }
};

// An exception from the resumed body must not look like one from await_suspend.
struct ResumeInlineAndCatch : std::suspend_always {
  void await_suspend(Handle self) const { resume_and_catch(self); }
};

// Runs other coroutines inside await_suspend, then declines or parks.
template <class Call> struct CallInSuspend : ParkOrDecline {
  explicit CallInSuspend(Call work) : call(work) {}
  bool await_suspend(Handle self) {
    nested(call);
    return ParkOrDecline::await_suspend(self);
  }
  Call call;
};

template <class Work> void on_some_thread(Work work) {
  if (roll(6))
    work();
  else
    on_new_thread(work);
}

inline void run_parked(unsigned limit) {
  for (; limit; --limit) {
    Handle next = Park::take();
    if (!next)
      return;
    on_some_thread([next] { resume_and_catch(next); });
  }
}

// Runs a program for a while, then destroys it or leaves it live.
inline void run_once(unsigned seed, Coroutine<lazy> (*start)()) {
  state = seed * 2654435761U;
  checksum = 0;
  Handle root = start().release();
  on_some_thread([root] { resume_and_catch(root); });
  run_parked(roll(4) ? 1000 : roll(6));
  if (roll(8))
    on_some_thread([root] { root.destroy(); });
  while (Park::take()) {
  }
}

// Compiling is the cost, so each program runs under several schedules.
inline void run_program(unsigned seed, Coroutine<lazy> (*start)()) {
  for (unsigned schedule = 0; schedule < 8; ++schedule) {
    run_once(seed * 8 + schedule, start);
    std::printf("program %u: checksum %u\n", seed, checksum);
  }
}
