// RUN: %clangxx -g -O0 %instrument %s %fibers %runtime -lboost_context -o app; %{check_own_counts}
// RUN: %clangxx -g -O2 %instrument %s %fibers %runtime -lboost_context -o app; %{check_own_counts}

#include "Inputs/slot_stack.h"

#include <boost/coroutine2/coroutine.hpp>
#include <optional>

using Numbers = boost::coroutines2::coroutine<int>;

static std::optional<Numbers::pull_type> sources[SLOTS];

static void start_fiber(int slot) {
  sources[slot].emplace(SlotStack{slot}, [](Numbers::push_type &sink) { LIVE_BY(sink(1)); });
}

static bool resume_fiber(int slot) {
  auto &source = sources[slot];
  if (source && !(*source)())
    source.reset();
  return source.has_value();
}

int main() {
  run_pool("start_fiber(int)::");
}
