// Gets stuck in the way that the argument names, until a file called `go` appears or a pipe called
// `pipe` is written.
#include "scheduler.h"
#include "task.h"
#include "work.h"

#include <fcntl.h>
#include <string_view>
#include <unistd.h>

Queue queue;

bool may_go() {
  compute_ms(1);
  return access("go", F_OK) == 0;
}

void wait_for_pipe() {
  if (char byte; read(open("pipe", O_RDWR), &byte, 1) != 1)
    std::abort();
}

Eager helper() {
  co_return;
}

Task<> child() {
  co_return;
}

struct StuckAwaiter : std::suspend_always {
  bool await_suspend(std::coroutine_handle<>) {
    wait_for_pipe();
    return false;
  }
};

Task<> stuck(std::string_view how) {
  co_await queue.yield();
  if (how == "reads")
    wait_for_pipe();
  while (how == "spins" && !may_go()) {
  }
  while (how == "nests" && !may_go())
    helper();
  while (how == "chains" && !may_go())
    co_await child();
  if (how == "suspends")
    co_await StuckAwaiter{};
}

Detached serve(std::string_view how) {
  co_await stuck(how);
}

int main(int, char **arguments) {
  if (arguments[2])
    sleep_ms(std::atol(arguments[2]));
  serve(arguments[1]);
  queue.run();
}
