// One awaiter for each thing that await_suspend can do.
#pragma once

#include <coroutine>

namespace awaiters {

using Handle = std::coroutine_handle<>;

// The optimiser cannot see through this, so both outcomes of an await stay in the code.
template <class T> T opaque(T value) {
  volatile T copy = value;
  return copy;
}

struct ReadyIf : std::suspend_always {
  explicit ReadyIf(bool condition) : ready(condition) {}
  bool await_ready() const { return ready; }
  bool ready;
};

struct SuspendIf : std::suspend_always {
  explicit SuspendIf(bool condition) : suspend(condition) {}
  bool await_suspend(Handle) const { return suspend; }
  bool suspend;
};

struct TransferTo : std::suspend_always {
  explicit TransferTo(Handle next) : target(next) {}
  Handle await_suspend(Handle) const { return target; }
  Handle target;
};

struct TransferToSelf : std::suspend_always {
  Handle await_suspend(Handle self) const { return self; }
};

struct ResumeInline : std::suspend_always {
  void await_suspend(Handle self) const { self.resume(); }
};

struct DestroyInline : std::suspend_always {
  void await_suspend(Handle self) const { self.destroy(); }
};

#if __cpp_exceptions
template <class Returns> struct ThrowInSuspend : std::suspend_always {
  Returns await_suspend(Handle) const { throw 1; }
};

struct ThrowInResume : TransferToSelf {
  void await_resume() const { throw 2; }
};
#endif

} // namespace awaiters
