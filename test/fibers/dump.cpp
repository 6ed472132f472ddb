// A suspended fiber's native stack, from a live process.
// RUN: for level in 0 2; do \
// RUN:   %clangxx -g -O$level %instrument %s %fibers %runtime -lboost_context -o app; \
// RUN:   COINSTR_OPTIONS=output=trace ./app '%coinstr dump --all $PPID' > dump; \
// RUN:   FileCheck %s --check-prefix=BOOST --implicit-check-not=__coinstr < dump; \
// RUN:   FileCheck %s --check-prefix=UCONTEXT < dump; \
// RUN: done

#include <boost/context/fiber.hpp>
#include <cstdlib>
#include <sys/prctl.h>
#include <ucontext.h>

using boost::context::fiber;

static volatile int calls; // Keeps each caller's frame.
static ucontext_t home, away;

[[gnu::noinline]] static void boost_wait(fiber &caller) {
  // BOOST: boost_wait{{.*}}dump.cpp:[[@LINE+1]]
  caller = std::move(caller).resume();
}

[[gnu::noinline]] static void boost_query(fiber &caller) {
  // BOOST: boost_query{{.*}}dump.cpp:[[@LINE+1]]
  boost_wait(caller);
  calls = 1;
}

[[gnu::noinline]] static void ucontext_wait() {
  // UCONTEXT: ucontext_wait{{.*}}dump.cpp:[[@LINE+1]]
  swapcontext(&away, &home);
}

[[gnu::noinline]] static void ucontext_query() {
  // UCONTEXT: ucontext_query{{.*}}dump.cpp:[[@LINE+1]]
  ucontext_wait();
  calls = 2;
}

static void ucontext_session() {
  // UCONTEXT: ucontext_session{{.*}}dump.cpp:[[@LINE+1]]
  ucontext_query();
  calls = 3;
}

int main(int /*argc*/, char **argv) {
  const fiber waiting = fiber([](fiber &&caller) {
                          // BOOST: dump.cpp:[[@LINE+1]]
                          boost_query(caller);
                          return std::move(caller);
                        }).resume();
  static char stack[64 * 1024];
  getcontext(&away);
  away.uc_stack = {stack, 0, sizeof stack};
  makecontext(&away, ucontext_session, 0);
  swapcontext(&home, &away);
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  return system(argv[1]) != 0;
}
