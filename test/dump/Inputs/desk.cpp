// A program that does what its input says, and answers "ok" to each line.
#include "scheduler.h"
#include "task.h"
#include "thread_pool.h"

#include <coinstr.h>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>

namespace desk {

Event never, bell;
Queue queue;
std::mutex drawer;

Task<> wait_for(Event &event) {
  co_await event; // waits
}

Detached visitor(const char *label) {
  coinstr_set_label(label);
  co_await wait_for(never); // visits
}

Detached caller() {
  co_await wait_for(bell);
}

[[gnu::always_inline]] inline void admit(const char *label) {
  visitor(label); // admits
}

// Its locals hold frame pointers and return addresses of calls that have returned.
template <class Note> [[gnu::noinline]] std::string open_drawer() {
  Note note[2000];
  std::snprintf(note, 20, "%d", getpid());
  std::lock_guard guard(drawer); // locks
  return note;
}

[[gnu::noinline]] int litter(int depth) {
  return depth ? litter(depth - 1) + getpid() % 2 : 0;
}

Task<> search() {
  litter(50);
  open_drawer<char>(); // searches
  std::abort();
  co_return;
}

Detached clerk() {
  co_await search();
}

struct Nap : std::suspend_always {
  void await_suspend(std::coroutine_handle<>) const {
    while (true)
      sleep(1000);
  }
};

Detached sleeper() {
  co_await Nap();
}

Detached faulty() {
  std::raise(SIGSEGV);
  co_return;
}

Detached blamed() {
  faulty();
  co_return;
}

Detached spinner() {
  for (volatile bool spins = true; spins;) {
  }
  co_return;
}

Task<> nest(long depth) {
  co_await queue.yield(); // Keeps the native stack shallow at any optimisation level.
  if (depth > 1)
    co_await nest(depth - 1);
  else
    co_await never;
}

Task<> errand(ThreadPool &pool) {
  co_await pool.schedule(); // runs an errand
}

Detached courier(ThreadPool &here, ThreadPool &there) {
  while (true) {
    co_await errand(here);     // goes here
    co_await there.schedule(); // goes there
  }
}

[[gnu::noinline]] void obey(const std::string &verb, long count, const char *label) {
  if (verb == "visit")
    for (long i = 0; i < count; ++i)
      admit(label); // obeys
  if (verb == "call")
    for (long i = 0; i < count; ++i)
      caller();
  if (verb == "ring")
    bell.set();
  if (verb == "jam") {
    drawer.lock();
    std::thread(clerk).detach();
  }
  if (verb == "nap")
    std::thread(sleeper).detach();
  if (verb == "spin")
    std::thread(spinner).detach();
  if (verb == "crash")
    blamed();
  if (verb == "nest") {
    nest(count).release().resume();
    queue.run();
  }
  if (verb == "shuttle") {
    auto *here = new ThreadPool(1, "here"), *there = new ThreadPool(1, "there");
    for (long i = 0; i < count; ++i)
      courier(*here, *there);
  }
}

} // namespace desk

int main() {
  char line[200];
  while (std::fgets(line, sizeof line, stdin)) {
    char verb[20] = "", label[100] = "";
    long count = 0;
    std::sscanf(line, "%19s %ld %99s", verb, &count, label);
    desk::obey(verb, count, label); // reads
    std::puts("ok");
    std::fflush(stdout);
  }
}
