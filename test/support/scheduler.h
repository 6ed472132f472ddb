// Single-threaded scheduling for tests: Queue and Event.
#pragma once

#include <coroutine>

// Lives in the awaiter, so waiting allocates nothing.
struct Waiter {
  std::coroutine_handle<> handle;
  Waiter *next = nullptr;
};

class WaitList {
public:
  void push(Waiter &waiter) {
    waiter.next = nullptr;
    (first ? last->next : first) = &waiter;
    last = &waiter;
  }

  // The oldest waiter's handle, or a null one.
  std::coroutine_handle<> pop() {
    Waiter *waiter = first;
    if (!waiter)
      return nullptr;
    first = waiter->next;
    return waiter->handle;
  }

private:
  Waiter *first = nullptr;
  Waiter *last = nullptr;
};

// `co_await queue.yield()` parks a coroutine until run() or run_one() reaches it.
class Queue {
public:
  struct Yield : std::suspend_always {
    void await_suspend(std::coroutine_handle<> self) {
      waiter.handle = self;
      list.push(waiter);
    }
    WaitList &list;
    Waiter waiter;
  };

  Yield yield() { return {{}, waiters, {}}; }

  bool run_one() {
    std::coroutine_handle<> next = waiters.pop();
    if (!next)
      return false;
    next.resume();
    return true;
  }

  void run() {
    while (run_one()) {
    }
  }

private:
  WaitList waiters;
};

// `co_await event` waits for set(), which resumes every waiter inline.
class Event {
public:
  struct Awaiter : Queue::Yield {
    bool await_ready() const { return is_set; }
    bool is_set;
  };

  Awaiter operator co_await() { return {waiters.yield(), is_set}; }

  void set() {
    is_set = true;
    waiters.run();
  }

private:
  Queue waiters;
  bool is_set = false;
};
