// Coroutines whose counts are easy to state.
#pragma once

#include "task.h"

#include <cstdio>
#include <sys/wait.h>
#include <unistd.h>

inline Task<> step() {
  co_return;
}

// Creates, resumes once and finishes `count` coroutines.
inline void run_steps(long count) {
  for (long i = 0; i < count; ++i)
    step().resume();
}

inline void require(bool holds) {
  if (!holds) {
    std::perror("requirement failed");
    _exit(99);
  }
}

inline void await_success(pid_t child) {
  int status = -1;
  require(waitpid(child, &status, 0) == child && status == 0);
}
