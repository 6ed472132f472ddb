// A probe reached from a signal handler or from malloc is recorded or counted as lost.
// RUN: %{build_app}
// RUN: created=$(COINSTR_OPTIONS=output=trace,creation_stack=4 ./app)
// RUN: %coinstr report --json trace > report
// RUN: test "$(jq '.coroutines.created + .losses.coroutines' report)" = "$created"
// RUN: jq -e '.coroutines | .created == .finished and .live == 0' report
// RUN: jq -e '.losses.coroutines > 0' report

#include "Inputs/work.h"

#include <atomic>
#include <csignal>
#include <cstddef>

extern "C" void *__libc_malloc(size_t);

std::atomic<long> created;

// Its frame is on the stack, so that it can run anywhere.
struct Anywhere {
  struct promise_type : Detached::promise_type {
    static void *operator new(size_t, std::byte *buffer) { return buffer; }
    static void operator delete(void *) {}
    Anywhere get_return_object() { return {}; }
  };
};

Anywhere count(std::byte *) {
  ++created;
  co_return;
}

void run_one() {
  alignas(16) std::byte buffer[256];
  count(buffer);
}

// The runtime itself gets here, when it first unwinds a stack.
extern "C" void *malloc(size_t size) {
  run_one();
  return __libc_malloc(size);
}

std::atomic<int> signals;

int main() {
  std::printf("%s", "");
  std::signal(SIGALRM, [](int) {
    run_one();
    ++signals;
  });
  ualarm(100, 100);
  while (signals < 500) {
    run_steps(1);
    ++created;
  }
  std::signal(SIGALRM, SIG_IGN);
  char line[32];
  write(STDOUT_FILENO, line, std::snprintf(line, sizeof line, "%ld\n", created.load()));
}
