// Two kinds of request share a parser. docs/coverage.md shows what each of them runs.
#include <coroutine>
#include <cstdio>
#include <deque>

struct Job {
  struct promise_type {
    Job get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};

std::deque<std::coroutine_handle<>> ready;

struct Io : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) { ready.push_back(self); }
};

int parse(int bytes) {
  if (bytes > 1000)
    return bytes / 100;
  return 1;
}

void reject() {
  std::puts("too many fields");
}

Job lookup() {
  co_await Io{};
  parse(40);
}

Job upload(int chunks) {
  for (int i = 0; i < chunks; ++i) {
    co_await Io{};
    if (parse(4096) > 100) {
      reject();
      co_await Io{};
    }
  }
}

int main() {
  for (int i = 0; i < 5; ++i)
    lookup();
  upload(8);
  for (; !ready.empty(); ready.pop_front())
    ready.front().resume();
}
