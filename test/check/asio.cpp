// A correct Boost.Asio program has no findings, and each planted fault is the user's coroutine's.
// RUN: %{build} -O1
// RUN: %coinstr record -o correct -- ./app
// RUN: %coinstr check correct
// RUN: %coinstr report --json correct | jq -e '.coroutines.created > 5000'
// RUN: %coinstr record -o faulty -- ./app faults
// RUN: %{findings} faulty | FileCheck %s %{only}
#include "Inputs/work.h"

#include <mutex>
#include <thread>
#include <utility>

#include <boost/asio.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>

namespace asio = boost::asio;
using asio::awaitable, asio::use_awaitable, asio::ip::tcp;
using namespace asio::experimental::awaitable_operators;

awaitable<void> nap(int ms) {
  asio::steady_timer timer(co_await asio::this_coro::executor, std::chrono::milliseconds(ms));
  co_await timer.async_wait(use_awaitable);
}

awaitable<void> echo(tcp::socket socket) {
  for (char byte;;) {
    co_await socket.async_read_some(asio::buffer(&byte, 1), use_awaitable);
    co_await socket.async_write_some(asio::buffer(&byte, 1), use_awaitable);
  }
}

awaitable<void> accept_loop(tcp::acceptor &acceptor) {
  for (;;) {
    // CHECK: leak accept_loop({{.*}}) line [[@LINE+1]] x1: accept_loop was still suspended at exit: {{.*}} in 3 frames, created by main
    tcp::socket socket = co_await acceptor.async_accept(use_awaitable);
    asio::co_spawn(acceptor.get_executor(), echo(std::move(socket)), asio::detached);
  }
}

awaitable<void> child() {
  co_return;
}

awaitable<void> client(tcp::endpoint server) {
  tcp::socket socket(co_await asio::this_coro::executor);
  co_await socket.async_connect(server, use_awaitable);
  char byte = 0;
  for (int i = 0; i < 500; i++) {
    co_await socket.async_write_some(asio::buffer(&byte, 1), use_awaitable);
    co_await socket.async_read_some(asio::buffer(&byte, 1), use_awaitable);
    co_await child();
  }
  co_await (nap(1) && nap(120));
  co_await (nap(1) || nap(60000));
}

awaitable<void> yields_to_the_loop() {
  for (int i = 0; i < 200; i++) {
    compute_ms(1);
    co_await child();
    co_await asio::post(co_await asio::this_coro::executor, use_awaitable);
  }
}

awaitable<void> never_waits() {
  for (CpuBudget budget(150); budget;)
    // CHECK: stall never_waits() line [[@LINE+1]] x1: never_waits and its children passed control
    co_await child();
}

awaitable<void> holds_lock() {
  std::mutex mutex;
  std::lock_guard guard(mutex);
  // CHECK: blocking-call holds_lock() line [[@LINE+2]] x1:
  // CHECK: lock-across-await holds_lock() line [[@LINE+1]] x1:
  co_await nap(1);
  sleep_ms(20);
}

awaitable<void> drive(tcp::endpoint server, bool has_faults, asio::io_context &context) {
  co_await (client(server) && client(server) && client(server));
  co_await yields_to_the_loop();
  if (has_faults) {
    co_await never_waits();
    co_await holds_lock();
  }
  context.stop();
}

int main(int count, char **) {
  bool has_faults = count > 1;
  asio::io_context context;
  tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  asio::co_spawn(context, accept_loop(acceptor), asio::detached);
  asio::co_spawn(asio::make_strand(context), drive(acceptor.local_endpoint(), has_faults, context),
                 asio::detached);
  std::jthread second([&] { has_faults || context.run(); });
  context.run();
  second.join();
  if (has_faults) {
    context.restart();
    context.poll();
    std::exit(0);
  }
}
