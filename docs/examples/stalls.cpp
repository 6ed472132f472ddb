// Two handlers that keep the event loop from all others. See docs/stalls.md.
#include <utility>

#include <boost/asio.hpp>
#include <cstdio>
#include <ctime>

namespace asio = boost::asio;

asio::awaitable<void> next_request() {
  co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
}

void render_thumbnail() {
  for (std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 4;) {
  }
}

void run_spam_filter() {
  FILE *filter = popen("sleep 0.06", "r");
  std::fgetc(filter);
  pclose(filter);
}

asio::awaitable<void> upload() {
  co_await next_request();
  render_thumbnail();
  co_await next_request();
}

asio::awaitable<void> comment() {
  co_await next_request();
  run_spam_filter();
}

asio::awaitable<void> session() {
  co_await upload();
  for (int i = 0; i < 3; i++)
    co_await comment();
}

int main() {
  asio::io_context loop;
  asio::co_spawn(loop, session(), asio::detached);
  loop.run();
}
