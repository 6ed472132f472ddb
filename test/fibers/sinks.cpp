// A push_type coroutine switches once before its body starts, which is not its end.
// RUN: %clangxx -g -O2 %instrument %s %fibers %runtime -lboost_context -o app; %{check_counts}

#include "coinstr.h"

#include <boost/coroutine2/coroutine.hpp>
#include <cassert>

using Numbers = boost::coroutines2::coroutine<int>;

// Each is resumed for two more numbers, and one once more to be unwound.
// CHECK: coroutines created=2 finished=1 cancelled=1 live=0
// CHECK: switch sinks.cpp:[[#@LINE+2]]:{{[0-9]+}} resumes=5
static void take_until_zero(Numbers::pull_type &source) {
  for (; source.get() != 0; source())
    assert(coinstr_current_id() != 0);
}

int main() {
  Numbers::push_type finished(take_until_zero);
  finished(1)(2)(0);
  Numbers::push_type cancelled(take_until_zero);
  cancelled(1)(2)(3);
}
