// A query that was meant for the database thread runs on the event loop. See docs/threads.md.
#include <utility>

#include <boost/asio.hpp>
#include <sqlite3.h>

namespace asio = boost::asio;

void count_orders(sqlite3 *database) {
  sqlite3_exec(database,
               "with recursive orders(id) as (select 1 union all select id + 1 from orders "
               "limit 5000000) select count(*) from orders",
               nullptr, nullptr, nullptr);
}

asio::awaitable<void> dashboard(asio::thread_pool &pool, sqlite3 *database) {
  asio::steady_timer client(co_await asio::this_coro::executor, std::chrono::milliseconds(5));
  co_await asio::post(asio::bind_executor(pool, asio::use_awaitable)); // Go to the database thread.
  co_await client.async_wait(asio::use_awaitable);
  count_orders(database);
}

int main() {
  sqlite3 *database = nullptr;
  sqlite3_open(":memory:", &database);
  asio::thread_pool pool(1);
  asio::post(pool, [] { pthread_setname_np(pthread_self(), "database"); });
  pthread_setname_np(pthread_self(), "loop");
  asio::io_context loop;
  asio::co_spawn(loop, dashboard(pool, database), asio::detached);
  loop.run();
  pool.join();
  sqlite3_close(database);
}
