// Subscribers that wait for a message which never comes. See docs/leaks.md.
#include <coroutine>
#include <exception>
#include <map>

struct Detached {
  struct promise_type {
    Detached get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { std::terminate(); }
  };
};

std::map<int, std::coroutine_handle<>> waiting;

struct NextMessage : std::suspend_always {
  void await_suspend(std::coroutine_handle<> self) { waiting[client] = self; }
  int client;
};

Detached subscriber(int client) {
  co_await NextMessage{{}, client};
}

void deliver(int client) {
  waiting.extract(client).mapped().resume();
}

void disconnect(int client) {
  waiting.erase(client); // Forgets the handle, but does not destroy the frame.
}

int main() {
  for (int client = 0; client < 1000; client++) {
    subscriber(client);
    client % 10 ? deliver(client) : disconnect(client);
  }
}
