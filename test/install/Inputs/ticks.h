// A coroutine that is compiled into more than one library.
#pragma once

#include <coinstr.h>
#include <coroutine>
#include <cstdio>

struct Ticks {
  struct promise_type {
    Ticks get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };

  void run() const {
    while (!handle.done())
      handle.resume();
    handle.destroy();
  }

  std::coroutine_handle<> handle;
};

void run_library();
