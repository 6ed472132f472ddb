// Names, sites and endings of Boost's fibers.
// RUN: %clangxx -g -O0 %instrument %s %fibers %runtime -lboost_context -o app; %{check_counts}
// RUN: %clangxx -g -O2 %instrument %s %fibers %runtime -lboost_context -static -o app
// RUN: %{check_counts}
// RUN: %python -m check_replay trace
// RUN: COINSTR_OPTIONS=enabled=0 ./app

#include <boost/context/continuation.hpp>
#include <boost/context/fiber.hpp>
#include <boost/coroutine2/coroutine.hpp>
#include <cassert>
#include <coinstr.h>
#include <functional>

using boost::context::continuation;
using boost::context::fiber;
using Numbers = boost::coroutines2::coroutine<int>;
namespace primitives = boost::context::detail;

struct KeepsId {
  uint64_t id = coinstr_current_id();
  ~KeepsId() { assert(coinstr_current_id() == id); }
};

// CHECK: function endless({{.*}} created=1 finished=0 cancelled=1 live=0
// CHECK: switch boost-idioms.cpp:[[@LINE+4]]:5 resumes=3
static void endless(Numbers::push_type &sink) {
  const KeepsId guard;
  for (int i = 0;; i++)
    sink(i);
}

// A nested generator takes over from its consumer.
// CHECK: function doubled({{.*}} created=1 finished=1 cancelled=0 live=0
static void doubled(int count, Numbers::push_type &sink) {
  const KeepsId guard;
  for (const int number : Numbers::pull_type(endless)) {
    assert(coinstr_current_id() == guard.id);
    if (number == count)
      break;
    sink(2 * number);
  }
}

// CHECK: function Thrower::operator()({{.*}} created=1 finished=1 cancelled=0 live=0
struct Thrower {
  void operator()(Numbers::pull_type &source) const {
    source();
    throw source.get();
  }
};

// CHECK: function never_started({{.*}} created=1 finished=0 cancelled=1 live=0
static fiber never_started(fiber &&caller) {
  return std::move(caller);
}

// CHECK: function Widget::run({{.*}} created=1 finished=1
struct Widget {
  fiber run(fiber &&caller) { return std::move(caller); }
};

// CHECK: function raw({{.*}} created=2 finished=0 cancelled=1 live=1
// CHECK: switch boost-idioms.cpp:[[@LINE+4]]:16 resumes=2
static void raw(primitives::transfer_t transfer) {
  const KeepsId guard;
  for (;;)
    transfer = primitives::jump_fcontext(transfer.fctx, transfer.data);
}

// Nothing tells which function this will be.
// CHECK: function launch({{.*}}) boost-idioms.cpp:[[@LINE+2]] created=1 finished=1
static void launch(fiber (**function)(fiber &&)) {
  fiber(*function).resume();
}

int main() {
  int sum = 0;
  for (const int number : Numbers::pull_type(std::bind(doubled, 2, std::placeholders::_1)))
    sum += number;
  assert(sum == 2);

  Numbers::push_type sink{Thrower()};
  try {
    sink(1)(7);
  } catch (int thrown) {
    sum = thrown;
  }
  assert(sum == 7);

  (void)fiber(never_started);
  Widget widget;
  fiber(std::bind(&Widget::run, &widget, std::placeholders::_1)).resume();

  static char stack[64 * 1024];
  for (int i = 0; i < 2; i++) {
    auto context = primitives::make_fcontext(stack + sizeof stack, sizeof stack, raw);
    context = primitives::jump_fcontext(context, &sum).fctx;
    assert(primitives::jump_fcontext(context, nullptr).data == nullptr);
  }

  fiber (*function)(fiber &&) = never_started;
  launch(&function);

  // A function that is run on top of a fiber runs as that fiber.
  // CHECK: function main::{{.*}} boost-idioms.cpp:[[@LINE+3]] created=1 finished=1
  // CHECK: switch boost-idioms.cpp:[[@LINE+4]]:{{[0-9]+}} resumes=1
  uint64_t id = 0;
  continuation other = boost::context::callcc([&](continuation &&caller) {
    id = coinstr_current_id();
    return caller.resume();
  });
  other = other.resume_with([&](continuation &&caller) {
    assert(coinstr_current_id() == id);
    return std::move(caller);
  });
  assert(!other && !coinstr_current_id());
}
// CHECK: history {{.*}} lost=0
