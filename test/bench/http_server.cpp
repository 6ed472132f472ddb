// A Boost.Beast HTTP server on one thread. Prints the loopback port that it listens on.
#include <utility>

#include <boost/asio.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <cstdio>

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::use_awaitable;
using asio::ip::tcp;
using Request = http::request<http::string_body>;

static asio::awaitable<void> respond(tcp::socket &socket, const Request &request) {
  http::response<http::string_body> response(http::status::ok, request.version(), "Hello\n");
  response.set(http::field::content_type, "text/plain");
  response.keep_alive(request.keep_alive());
  response.prepare_payload();
  co_await http::async_write(socket, response, use_awaitable);
}

static asio::awaitable<void> serve(tcp::socket socket) {
  boost::beast::flat_buffer buffer;
  for (;;) {
    Request request;
    co_await http::async_read(socket, buffer, request, use_awaitable);
    co_await respond(socket, request);
  }
}

static asio::awaitable<void> accept_all(tcp::acceptor &acceptor) {
  for (;;)
    asio::co_spawn(acceptor.get_executor(), serve(co_await acceptor.async_accept(use_awaitable)),
                   asio::detached);
}

int main() {
  asio::io_context context(1);
  tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
  std::printf("%d\n", acceptor.local_endpoint().port());
  std::fflush(stdout);
  asio::co_spawn(context, accept_all(acceptor), asio::detached);
  context.run();
}
