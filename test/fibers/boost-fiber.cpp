// Boost.Fiber switches inside its prebuilt library, which is reached in every way of linking.
// RUN: %clangxx -g -O0 %instrument %s %fibers %runtime -lboost_fiber -lboost_context -o app
// RUN: %{check_own_counts}
// RUN: %clangxx -g -O2 %instrument -fPIC -c %s -o app.o
// RUN: shared="-lboost_fiber -lboost_context"; archives="-Wl,-Bstatic $shared -Wl,-Bdynamic"
// RUN: for linker in bfd lld; do \
// RUN:   link="%clangxx -fuse-ld=$linker app.o -o app"; \
// RUN:   $link -Wl,--no-as-needed $shared %fibers %shared_runtime; %{check_own_counts}; \
// RUN:   $link -Wl,--as-needed %fibers %shared_runtime $shared; %{check_own_counts}; \
// RUN:   $link $archives %fibers %runtime; %{check_own_counts}; \
// RUN:   $link -static %fibers %runtime $shared; %{check_own_counts}; \
// RUN: done
// In a library of its own, and then in both that and the executable.
// RUN: %clangxx -shared app.o %fibers %shared_runtime $shared -o libapp.so
// RUN: %clangxx ./libapp.so -o app; %{check_own_counts}
// RUN: %clangxx -Wl,--no-as-needed app.o ./libapp.so %fibers %shared_runtime $shared -o app
// RUN: %{check_own_counts}

#include "Inputs/census.h"

#include <atomic>
#include <boost/fiber/algo/shared_work.hpp>
#include <boost/fiber/barrier.hpp>
#include <boost/fiber/operations.hpp>
#include <thread>
#include <vector>

constexpr int batch = 50;

// Holds its thread until another has taken over some of the waiting fibers.
static void force_hops() {
  static std::atomic<bool> is_forced;
  if (resumes > 0 && !is_forced.exchange(true))
    for (int i = 0; i < 30000 && !__atomic_load_n(&hops, __ATOMIC_RELAXED); i++)
      usleep(1000);
}

static void traveller() {
  LIVE_BY(force_hops(), boost::this_fiber::yield());
}

static void run_batches(boost::fibers::barrier &all) {
  boost::fibers::use_scheduling_algorithm<boost::fibers::algo::shared_work>();
  all.wait();
  for (int made = 0; made < FIBERS / THREADS; made += batch) {
    std::vector<boost::fibers::fiber> fibers;
    fibers.reserve(batch);
    for (int i = 0; i < batch; i++)
      fibers.emplace_back(traveller);
    for (auto &fiber : fibers)
      fiber.join();
    assert(!coinstr_current_id());
  }
  all.wait();
}

int main() {
  boost::fibers::barrier all(THREADS);
  std::vector<std::jthread> threads(THREADS);
  for (auto &thread : threads)
    thread = std::jthread(run_batches, std::ref(all));
  threads.clear();
  print_census("traveller(");
}
