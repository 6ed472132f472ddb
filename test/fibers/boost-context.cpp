// RUN: %clangxx -g -O0 %instrument %s %fibers %runtime -lboost_context -o app; %{check_own_counts}
// RUN: %clangxx -g -O2 %instrument -c %s -o app.o
// Only the wrappers call into Boost's library here, so the linker may drop it.
// RUN: for linker in bfd lld; do \
// RUN:   link="%clangxx -fuse-ld=$linker -Wl,--as-needed app.o -o app"; \
// RUN:   $link -lboost_context %fibers %shared_runtime; %{check_own_counts}; \
// RUN:   $link %fibers %runtime -lboost_context; %{check_own_counts}; \
// RUN: done

#include "Inputs/slot_stack.h"

#include <boost/context/fiber.hpp>

using boost::context::fiber;

static fiber fibers[SLOTS];

static fiber traveller(fiber &&caller) {
  LIVE_BY(caller = std::move(caller).resume());
  return std::move(caller);
}

static void start_fiber(int slot) {
  fibers[slot] = fiber(std::allocator_arg, SlotStack{slot}, traveller);
}

static bool resume_fiber(int slot) {
  fibers[slot] = std::move(fibers[slot]).resume();
  return static_cast<bool>(fibers[slot]);
}

int main() {
  run_pool("traveller(");
}
