// Times a suspend whose awaiter points at a child, and one whose awaiter holds nothing.
#include "measure.h"
#include "task.h"

namespace {

constexpr long rounds = 2000000;

struct Nothing : std::suspend_always {
  explicit Nothing(void *) {}
};

struct Child : std::suspend_always {
  explicit Child(void *child) : context(&context), frame(child) {}
  void *context;
  void *frame;
};

[[gnu::noinline]] Eager child() {
  while (true)
    co_await std::suspend_always();
}

template <class Awaiter> [[gnu::noinline]] Eager parent() {
  Eager own = child();
  while (true) {
    own.resume();
    co_await Awaiter(own.handle.address());
  }
}

template <class Awaiter> double time_rounds() {
  Eager waiter = parent<Awaiter>();
  return cpu_ns_each(rounds, [&] {
    for (long i = 0; i < rounds; ++i)
      waiter.resume();
  });
}

} // namespace

int main() {
  time_rounds<Nothing>(); // Fills the history.
  print_figure("nothing", time_rounds<Nothing>());
  print_figure("child", time_rounds<Child>());
}
