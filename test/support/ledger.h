// Coroutines that write down their own events, for compare_ledger.py to hold against a trace.
// Noting an event makes no call, so probes stay as close together as in code that logs nothing.
// Threads must take turns: see on_new_thread().
#pragma once

#include "task.h"

#include <cstdio>
#include <pthread.h>
#include <type_traits>
#include <unistd.h>

namespace ledger {

struct Entry {
  int coroutine;
  const char *event;
  const char *function;
  int line;
  int tid;
};

inline constexpr unsigned capacity = 1U << 20;
inline Entry entries[capacity];
inline unsigned entry_count;
inline int coroutine_count;
inline int running_tid = gettid();

inline void print() {
  if (entry_count > capacity)
    std::abort();
  for (unsigned i = 0; i < entry_count; ++i) {
    const Entry &entry = entries[i];
    std::printf("ledger %d %s %d %d %s\n", entry.coroutine, entry.event, entry.line, entry.tid,
                entry.function);
  }
}

// Runs `work` on a fresh thread and waits for it.
template <class Work> void on_new_thread(Work work) {
  auto run = [](void *argument) -> void * {
    running_tid = gettid();
    (*static_cast<Work *>(argument))();
    return nullptr;
  };
  pthread_t thread;
  if (pthread_create(&thread, nullptr, run, &work) || pthread_join(thread, nullptr))
    std::abort();
  running_tid = gettid();
}

struct Identity {
  // Only awaits have a line; the place of the other events is the compiler's choice.
  void note(const char *event, int line = 0) const {
    entries[entry_count++ % capacity] = {number, event, function, line, running_tid};
  }
  int number;
  const char *function;
};

// Wraps any awaiter. Touches nothing after an await_suspend that may have given the frame away.
template <class Awaiter> struct Noted {
  bool await_ready() { return inner.await_ready(); }

  template <class Handle> auto await_suspend(Handle self) {
    who.note("suspend", line);
    suspended = true;
#if __cpp_exceptions
    try {
      return suspend_or_decline(self);
    } catch (...) {
      decline();
      throw;
    }
#else
    return suspend_or_decline(self);
#endif
  }

  decltype(auto) await_resume() {
    if (suspended)
      who.note("resume", line);
    return inner.await_resume();
  }

  template <class Handle> auto suspend_or_decline(Handle self) {
    if constexpr (std::is_same_v<decltype(inner.await_suspend(self)), bool>) {
      if (inner.await_suspend(self))
        return true;
      decline();
      return false;
    } else {
      return inner.await_suspend(self);
    }
  }

  void decline() {
    who.note("decline", line);
    suspended = false;
  }

  Awaiter inner;
  Identity who;
  int line;
  bool suspended = false;
};

enum Style {
  lazy,       // waits to be awaited or stepped, and keeps its frame at the end
  eager,      // starts at once, and keeps its frame at the end
  detached,   // starts at once, and frees its own frame
  rethrowing, // lazy, and unhandled_exception throws at whoever resumed it
};

struct Failure {};

template <Style style> struct Coroutine;

struct PromiseBase : Result<void> {
  // A suspension that only step() may end.
  struct Pause : std::suspend_always {
    bool await_ready() const { return skip; }
    void await_suspend(std::coroutine_handle<>) const { promise.paused = true; }
    void await_resume() const { promise.paused = false; }
    PromiseBase &promise;
    bool skip;
  };

  explicit PromiseBase(const char *function) : who{++coroutine_count, function} {
    who.note("create");
  }
  PromiseBase(const PromiseBase &) = delete;
  PromiseBase &operator=(const PromiseBase &) = delete;
  ~PromiseBase() { who.note("destroy"); }

  template <class Awaiter>
  Noted<Awaiter &> await_transform(Awaiter &&awaiter, int line = __builtin_LINE()) {
    return {awaiter, who, line};
  }
  Noted<Pause> yield_value(int, int line = __builtin_LINE()) {
    return {{{}, *this, false}, who, line};
  }

  Identity who;
  std::coroutine_handle<> continuation = std::noop_coroutine();
  bool paused = false;
  bool failed = false;
};

template <Style style> struct Promise : PromiseBase {
  using Handle = std::coroutine_handle<Promise>;

  struct Final : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle self) const noexcept {
      return self.promise().continuation;
    }
  };

  explicit Promise(const char *function = __builtin_FUNCTION()) : PromiseBase(function) {}

  Coroutine<style> get_return_object() {
    if constexpr (style == detached)
      return {};
    else
      return Coroutine<style>(Handle::from_promise(*this));
  }

  Noted<Pause> initial_suspend() {
    return {{{}, *this, style == eager || style == detached}, who, 0};
  }

  auto final_suspend() noexcept {
    who.note("finish");
    return std::conditional_t<style == detached, std::suspend_never, Final>{};
  }

  void unhandled_exception() {
    failed = true;
#if __cpp_exceptions
    if constexpr (style == rethrowing) {
      who.note("finish");
      throw;
    }
#endif
  }
};

// Awaiting one starts it by symmetric transfer.
template <Style style> struct Coroutine : Owner<Promise<style>> {
  using Owner<Promise<style>>::Owner;

  bool await_ready() const { return this->done(); }

  std::coroutine_handle<> await_suspend(std::coroutine_handle<> parent) const {
    this->handle.promise().continuation = parent;
    if (this->handle.promise().paused)
      return this->handle;
    return std::noop_coroutine();
  }

  void await_resume() const {
#if __cpp_exceptions
    if (this->handle.promise().failed)
      throw Failure{};
#endif
  }

  // Resumes it if it is at its start or at a co_yield.
  void step() const {
    if (this->handle.promise().paused)
      this->resume();
  }
};

template <> struct Coroutine<detached> {
  using promise_type = Promise<detached>;
};

} // namespace ledger
