// A small price server and its clients, on loopback. Nothing here knows of coinstr.

#include <utility> // Boost 1.81's Asio needs it first.

#include <boost/asio.hpp>
#include <chrono>
#include <cstdio>
#include <exception>
#include <pthread.h>
#include <string>
#include <thread>

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using namespace std::chrono_literals;

constexpr int client_count = 4;
constexpr int requests_per_client = 25;

// Stands in for a database: most rows are cached, and a few are slow.
awaitable<int> query_price(int item) {
  asio::steady_timer timer(co_await asio::this_coro::executor);
  timer.expires_after(item % 10 == 0 ? 40ms : 2ms);
  co_await timer.async_wait(use_awaitable);
  co_return 100 + item;
}

awaitable<std::string> answer(int item) {
  int price = co_await query_price(item);
  co_return std::to_string(price) + "\n";
}

awaitable<void> serve(tcp::socket socket) {
  for (;;) {
    std::string request;
    auto [closed, size] = co_await asio::async_read_until(socket, asio::dynamic_buffer(request),
                                                          '\n', asio::as_tuple(use_awaitable));
    if (closed)
      co_return;
    std::string reply = co_await answer(std::stoi(request));
    co_await asio::async_write(socket, asio::buffer(reply), use_awaitable);
  }
}

void rethrow(const std::exception_ptr &error) {
  if (error)
    std::rethrow_exception(error);
}

awaitable<void> accept_clients(tcp::acceptor acceptor) {
  for (int i = 0; i < client_count; ++i) {
    tcp::socket socket = co_await acceptor.async_accept(use_awaitable);
    asio::co_spawn(acceptor.get_executor(), serve(std::move(socket)), rethrow);
  }
}

awaitable<void> client(tcp::endpoint server, int number) {
  tcp::socket socket(co_await asio::this_coro::executor);
  co_await socket.async_connect(server, use_awaitable);
  int total = 0;
  for (int item = 1; item <= requests_per_client; ++item) {
    std::string request = std::to_string(item) + "\n", reply;
    co_await asio::async_write(socket, asio::buffer(request), use_awaitable);
    co_await asio::async_read_until(socket, asio::dynamic_buffer(reply), '\n', use_awaitable);
    total += std::stoi(reply);
  }
  std::printf("client %d: %d items cost %d\n", number, requests_per_client, total);
}

int main() {
  asio::io_context io;
  tcp::acceptor acceptor(io, {asio::ip::address_v4::loopback(), 0});
  tcp::endpoint server = acceptor.local_endpoint();
  asio::co_spawn(io, accept_clients(std::move(acceptor)), rethrow);
  for (int number = 1; number <= client_count; ++number)
    asio::co_spawn(io, client(server, number), rethrow);

  auto work = [&io](const char *name) {
    pthread_setname_np(pthread_self(), name);
    io.run();
  };
  std::jthread first(work, "worker-1"), second(work, "worker-2");
}
