// Handles that are resumed twice or used when dead. Each finding is stored before the crash.
// RUN: %clangxx -O2 -DUNINSTRUMENTED -c %s -o plain.o
// RUN: %{build} -O0 plain.o
// RUN: mv app app-O0
// RUN: %{build} -O2 plain.o
// RUN: ulimit -c 0
// RUN: for app in app-O0 app; do
// RUN:   for case in running raced finished dead twice; do
// RUN:     COINSTR_OPTIONS=output=$app.$case ./$app $case || true;
// RUN:     %{findings} $app.$case | grep -v '^leak\|^blocking\|^stall' | FileCheck %s %{only} --check-prefix=${case^^};
// RUN:   done;
// RUN:   COINSTR_OPTIONS=output=$app.innocent ./$app innocent;
// RUN:   %coinstr check $app.innocent;
// RUN: done
#include "awaiters.h"
#include "task.h"

#include <atomic>
#include <string_view>
#include <thread>
#include <unistd.h>

std::coroutine_handle<> make_plain();

#ifdef UNINSTRUMENTED
static Eager plain() {
  co_await std::suspend_always{};
}

std::coroutine_handle<> make_plain() {
  return plain().release();
}
#else
// Every frame gets the same address, and is scribbled on when it is freed.
alignas(16) unsigned char arena[1024];
bool uses_arena;

void *operator new(size_t size) {
  return uses_arena ? arena : std::malloc(size);
}

void operator delete(void *memory) noexcept {
  if (memory != arena)
    return std::free(memory);
  for (volatile unsigned char &byte : arena)
    byte = 0xdd;
}

std::coroutine_handle<> volatile_copy(std::coroutine_handle<> handle) {
  return std::coroutine_handle<>::from_address(awaiters::opaque(handle.address()));
}

std::coroutine_handle<> target;
std::atomic<int> entries;

Eager resumes_itself() {
  // RUNNING: double-resume resumes_itself() line [[@LINE+1]] x1: resumes_itself was resumed by resumes_itself at handles.cpp:[[@LINE+4]] while it was running, having been resumed by first_resume at handles.cpp:[[@LINE+8]]
  co_await std::suspend_always{};
  if (entries++)
    _exit(0);
  target.resume();
}

void first_resume() {
  target.resume();
}

Eager raced() {
  // RACED: double-resume raced() line [[@LINE+1]] x1: raced was resumed by second_resume at handles.cpp:[[@LINE+11]] while it was running, having been resumed by first_resume
  co_await std::suspend_always{};
  if (entries++)
    _exit(0);
  for (;;)
    std::this_thread::yield();
}

void second_resume() {
  while (!entries)
    std::this_thread::yield();
  target.resume();
}

// FINISHED: double-resume one_await() line [[@LINE+3]] x1: one_await was resumed by second_resume at handles.cpp:[[@LINE-3]] after it had finished
// DEAD: resume-after-destroy one_await() line [[@LINE+3]] x1: one_await was resumed by first_resume at handles.cpp:{{[0-9]+}} after it had been destroyed by first_destroy at handles.cpp:[[@LINE+7]]
// TWICE: resume-after-destroy one_await() line [[@LINE+2]] x1: one_await was destroyed again by main at handles.cpp:{{[0-9]+}} after it had been destroyed by first_destroy
Eager one_await() {
  co_await std::suspend_always{};
}

void first_destroy() {
  target.destroy();
}

Detached resumes_inline() {
  co_await awaiters::ResumeInline{};
  co_await awaiters::TransferToSelf{};
}

void use_one_address_well() {
  uses_arena = true;
  for (int i = 0; i < 4; i++) {
    target = volatile_copy(i % 2 ? make_plain() : one_await().release());
    if (target.address() != arena)
      std::abort();
    target.resume();
    target.destroy();
  }
  uses_arena = false;
}

int main(int, char **arguments) {
  std::string_view name = arguments[1];
  if (name == "innocent") {
    resumes_inline();
    use_one_address_well();
    return 0;
  }
  target = volatile_copy((name == "running" ? resumes_itself()
                          : name == "raced" ? raced()
                                            : one_await())
                             .release());
  if (name == "raced")
    std::thread(second_resume).detach();
  if (name == "dead" || name == "twice")
    first_destroy();
  target = volatile_copy(target);
  if (name == "twice")
    target.destroy();
  first_resume();
  entries = 1;
  target = volatile_copy(target);
  second_resume();
}
#endif
