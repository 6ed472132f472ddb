// A server that hangs: a failed query keeps its connection, so the pool runs dry. Its clients are
// simulated, and it runs until it is killed. See docs/live.md.
#include <utility>

#include <boost/asio.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/experimental/channel.hpp>
#include <coinstr.h>

#include <string>
#include <thread>

namespace asio = boost::asio;
using asio::awaitable, asio::use_awaitable;
using namespace asio::experimental::awaitable_operators;
using namespace std::chrono_literals;

using Pool = asio::experimental::channel<void(boost::system::error_code, int)>;

awaitable<void> timeout(std::chrono::milliseconds duration) {
  asio::steady_timer timer(co_await asio::this_coro::executor, duration);
  co_await timer.async_wait(use_awaitable);
}

awaitable<void> query(Pool &pool, int client) {
  int connection = co_await pool.async_receive(use_awaitable);
  if (client % 5 == 0)
    co_return; // Fails, and does not give the connection back.
  pool.try_send(boost::system::error_code(), connection);
}

awaitable<void> session(Pool &pool, int client) {
  coinstr_set_label(("client " + std::to_string(client)).c_str());
  co_await (query(pool, client) || timeout(1h));
}

awaitable<void> listener(Pool &pool) {
  asio::steady_timer next_client(pool.get_executor());
  for (int client = 1;; client++) {
    next_client.expires_after(10ms);
    co_await next_client.async_wait(use_awaitable);
    asio::co_spawn(pool.get_executor(), session(pool, client), asio::detached);
  }
}

awaitable<void> flush_log() {
  pthread_setname_np(pthread_self(), "disk");
  std::this_thread::sleep_for(1h); // The disk does not answer.
  co_return;
}

int main() {
  asio::thread_pool disk(1);
  asio::co_spawn(disk, flush_log(), asio::detached);
  asio::io_context loop;
  Pool pool(loop, 4);
  for (int connection = 0; connection < 4; connection++)
    pool.try_send(boost::system::error_code(), connection);
  asio::co_spawn(loop, listener(pool), asio::detached);
  loop.run();
}
