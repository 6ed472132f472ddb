// With no completion token, asio::spawn runs on the older Boost.Coroutine.
// RUN: %clangxx -g %instrument %s %fibers %runtime -lboost_coroutine -lboost_context -o app
// RUN: %{check_counts}
// CHECK: coroutines created=2 finished=2 cancelled=0 live=0
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/spawn.hpp>

int main() {
  boost::asio::io_context loop;
  for (int i = 0; i < 2; i++)
    boost::asio::spawn(loop, [&](const boost::asio::yield_context &yield) { post(loop, yield); });
  loop.run();
}
