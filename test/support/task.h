// Coroutine types for tests: Task (lazy), Eager and Detached.
#pragma once

#include <coroutine>
#include <cstdlib>
#include <exception>

// Owns a frame and destroys it, finished or not.
template <class Promise> class Owner {
public:
  using promise_type = Promise;
  using Handle = std::coroutine_handle<Promise>;

  explicit Owner(Handle frame) : handle(frame) {}
  Owner(Owner &&other) noexcept : handle(other.release()) {}
  Owner &operator=(Owner &&other) = delete;
  ~Owner() {
    if (handle)
      handle.destroy();
  }

  void resume() const { handle.resume(); }
  bool done() const { return handle.done(); }
  Handle release() {
    Handle frame = handle;
    handle = nullptr;
    return frame;
  }

  Handle handle;
};

template <class T> struct Result {
  void return_value(T result) { value = static_cast<T &&>(result); }
  T take() { return static_cast<T &&>(value); }
  T value{};
};

template <> struct Result<void> {
  void return_void() {}
  void take() {}
};

template <class T = void> struct Task;

template <class T> struct TaskPromise : Result<T> {
  using Handle = std::coroutine_handle<TaskPromise>;

  struct Final : std::suspend_always {
    std::coroutine_handle<> await_suspend(Handle self) const noexcept {
      return self.promise().continuation;
    }
  };

  Task<T> get_return_object() { return Handle::from_promise(*this); }
  std::suspend_always initial_suspend() { return {}; }
  Final final_suspend() noexcept { return {}; }
  void unhandled_exception() { error = std::current_exception(); }

  std::coroutine_handle<> continuation = std::noop_coroutine();
  std::exception_ptr error;
};

// Starts when awaited, by symmetric transfer, or on resume(). Passes exceptions to its awaiter.
template <class T> struct Task : Owner<TaskPromise<T>> {
  using Handle = std::coroutine_handle<TaskPromise<T>>;

  struct Awaiter {
    bool await_ready() const { return false; }
    Handle await_suspend(std::coroutine_handle<> parent) const {
      child.promise().continuation = parent;
      return child;
    }
    T await_resume() const {
      if (child.promise().error)
        std::rethrow_exception(child.promise().error);
      return child.promise().take();
    }
    Handle child;
  };

  Task(Handle frame) : Owner<TaskPromise<T>>(frame) {}
  Awaiter operator co_await() const { return {this->handle}; }
  T result() const { return Awaiter{this->handle}.await_resume(); }
};

struct EagerPromise : Result<void> {
  auto get_return_object() { return std::coroutine_handle<EagerPromise>::from_promise(*this); }
  std::suspend_never initial_suspend() { return {}; }
  std::suspend_always final_suspend() noexcept { return {}; }
  void unhandled_exception() { std::abort(); }
};

// Starts at once; the frame lives as long as this object.
struct Eager : Owner<EagerPromise> {
  Eager(Handle frame) : Owner(frame) {}
};

// Starts at once and frees its own frame at the end.
struct Detached {
  struct promise_type : Result<void> {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void unhandled_exception() { std::abort(); }
  };
};
