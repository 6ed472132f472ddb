// Runs a coroutine, and then obeys its arguments in turn.
#include "task.h"

#include <csignal>
#include <cstdio>
#include <string_view>
#include <sys/wait.h>
#include <unistd.h>

Detached work() {
  co_return;
}

void wait_for_signal() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  std::puts("ready");
  std::fflush(stdout);
  std::exit(sigwaitinfo(&all, nullptr));
}

int main(int, char **arguments) {
  work();
  while (*++arguments) {
    std::string_view order = *arguments;
    if (order == "fork" && fork() == 0)
      return work(), 0;
    wait(nullptr);
    if (order == "exec")
      execv(arguments[1], arguments + 1);
    if (order == "fail")
      return 7;
    if (order == "abort")
      std::abort();
    if (order == "signal")
      wait_for_signal();
  }
}
