// RUN: %clangxx -g -O0 %instrument %s %fibers %runtime -lboost_context -o app; %{check_own_counts}
// RUN: %clangxx -g -O2 %instrument %s %fibers %runtime -lboost_context -o app; %{check_own_counts}

#include "Inputs/census.h"

#include <utility>

#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/spawn.hpp>
#include <thread>

namespace asio = boost::asio;

constexpr int batch = 100;

static void session(const asio::yield_context &yield) {
  LIVE_BY(asio::post(yield));
}

int main() {
  asio::io_context context;
  for (int made = 0; made < FIBERS; made += batch) {
    for (int i = 0; i < batch; i++)
      asio::spawn(context, session, asio::detached);
    // Each starts here, so that its next resume is a hop.
    for (int i = 0; i < batch; i++)
      context.run_one();
    std::jthread threads[THREADS];
    for (auto &thread : threads)
      thread = std::jthread([&] { context.run(); });
    for (auto &thread : threads)
      thread.join();
    context.restart();
  }
  print_census("session(");
}
