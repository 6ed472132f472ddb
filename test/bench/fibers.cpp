// Round trips between a thread and a fiber, and between two fibers, and a fiber's whole life.
#include "measure.h"

#include <boost/context/fiber.hpp>
#include <ucontext.h>

using boost::context::fiber;

constexpr long trips = 2'000'000;

static fiber echo(fiber &&caller) {
  for (;;)
    caller = std::move(caller).resume();
}

static double boost_trip() {
  fiber other(echo);
  return cpu_ns_each(trips, [&] {
    for (long i = 0; i < trips; i++)
      other = std::move(other).resume();
  });
}

static double boost_trip_between_fibers() {
  double ns = 0;
  fiber([&](fiber &&caller) {
    ns = boost_trip();
    return std::move(caller);
  }).resume();
  return ns;
}

static char stack[64 * 1024];

struct OneStack {
  static boost::context::stack_context allocate() { return {sizeof stack, stack + sizeof stack}; }
  static void deallocate(boost::context::stack_context & /*stack*/) {}
};

static double boost_life() {
  return cpu_ns_each(trips / 10, [] {
    for (long i = 0; i < trips / 10; i++)
      fiber(std::allocator_arg, OneStack(), [](fiber &&caller) {
        return std::move(caller);
      }).resume();
  });
}

static double ucontext_trip() {
  static ucontext_t home, other;
  getcontext(&other);
  other.uc_stack = {stack, 0, sizeof stack};
  makecontext(
      &other,
      [] {
        for (;;)
          swapcontext(&other, &home);
      },
      0);
  return cpu_ns_each(trips / 20, [] {
    for (long i = 0; i < trips / 20; i++)
      swapcontext(&home, &other);
  });
}

static double clock_read() {
  return cpu_ns_each(trips, [] {
    for (long i = 0; i < trips; i++)
#ifdef __aarch64__
      hidden(__builtin_arm_rsr64("cntvct_el0"));
#else
      hidden(__builtin_readcyclecounter());
#endif
  });
}

int main() {
  print_figure("clock", clock_read());
  print_figure("boost", boost_trip());
  print_figure("boost_pair", boost_trip_between_fibers());
  print_figure("ucontext", ucontext_trip());
  print_figure("boost_life", boost_life());
}
