// What is a leak and what is not.
// RUN: %{build} -O2
// RUN: COINSTR_OPTIONS="output=trace history=0" ./app return > sizes
// RUN: %{findings} trace | cat sizes - | FileCheck %s %{only}
// RUN: %{build} -O0
// RUN: COINSTR_OPTIONS=output=exited ./app exit > sizes
// RUN: %{findings} exited | cat sizes - | FileCheck %s %{only}
// RUN: for end in _exit exec; do COINSTR_OPTIONS=output=$end ./app $end; %coinstr check $end; done
// RUN: COINSTR_OPTIONS=output=killed not --crash ./app signal
// RUN: %coinstr check killed
// RUN: COINSTR_OPTIONS=output=running ./app check
// A forked child answers only for what it created.
// RUN: COINSTR_OPTIONS=output=forked ./app fork
// RUN: %{findings} forked.1 | FileCheck %s %{only} --check-prefix=FORKED
// FORKED: leak never_started() line {{[0-9]+}} x1:
#include "scheduler.h"
#include "task.h"

#include <csignal>
#include <cstdio>
#include <string_view>
#include <sys/wait.h>
#include <unistd.h>

size_t allocated;

void *operator new(size_t size) {
  allocated += size;
  return std::malloc(size);
}

void operator delete(void *memory) noexcept {
  std::free(memory);
}

void print_allocated() {
  std::printf("allocated %zu\n", allocated);
  allocated = 0;
}

// CHECK: allocated [[#UNSTARTED:]]
// CHECK: allocated [[#CHAIN:]]
// CHECK: allocated [[#FINISHED:]]
Queue never_run;
void *volatile kept;

// CHECK: leak never_started() line [[@LINE+1]] x3: never_started was never started or destroyed: [[#UNSTARTED]] bytes in 3 frames, created by leak_unstarted at leaks.cpp:[[@LINE+7]] (3 times)
Task<> never_started() {
  co_return;
}

void leak_unstarted(int count) {
  for (int i = 0; i < count; i++)
    kept = never_started().release().address();
}

Task<> innermost() {
  co_await never_run.yield();
}

Task<> middle() {
  co_await innermost();
}

Detached chain() {
  // CHECK: leak chain() line [[@LINE+1]] x1: chain was still suspended at exit, waiting in innermost at leaks.cpp:[[@LINE-8]]: [[#CHAIN]] bytes in {{[1-3]}} frame{{s?}}, created by main at leaks.cpp:
  co_await middle();
}

// CHECK: leak finishes() line [[@LINE+1]] x1: finishes finished but was never destroyed: [[#FINISHED]] bytes in 1 frame, created by main
Eager finishes() {
  co_return;
}

Eager cancelled() {
  co_await std::suspend_always{};
}

Eager destroyed_by_static_destructor = cancelled();

Task<> exits() {
  std::exit(0);
  co_return;
}

Detached awaits_the_exit() {
  co_await exits();
}

int main(int, char **arguments) {
  std::string_view end = arguments[1];
  allocated = 0;
  leak_unstarted(3);
  print_allocated();
  chain();
  print_allocated();
  kept = finishes().release().address();
  print_allocated();
  cancelled();
  if (end == "exit")
    awaits_the_exit();
  if (end == "_exit")
    _exit(0);
  if (end == "exec")
    execlp("true", "true", nullptr);
  if (end == "signal")
    std::raise(SIGKILL);
  if (end == "check")
    return std::system("coinstr check $PPID && coinstr check running") != 0;
  if (end == "fork" && fork() == 0)
    leak_unstarted(1);
  wait(nullptr);
}
