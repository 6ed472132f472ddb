// Boost.Asio's chains, and its hidden coroutines folded into the lines that await them.
// RUN: %clangxx -g -O1 %instrument %s %runtime -o app
// RUN: for scene in nested operators spawned; do %{edges} ./app $scene; done | %{exact} %s
// RUN: %coinstr dump nested.trace | FileCheck %s --check-prefix=FOLDED --implicit-check-not=co_spawn
// RUN: %coinstr dump --all nested.trace | FileCheck %s --check-prefix=ALL
// RUN: %coinstr dump --tree operators.trace | FileCheck %s --check-prefix=TREE

#include "Inputs/scenes.h"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

namespace asio = boost::asio;
using namespace asio::experimental::awaitable_operators;
using Job = asio::awaitable<void>;

static asio::io_context loop;
static asio::steady_timer timer(loop, std::chrono::hours(1));

static Job read() {
  co_await timer.async_wait(asio::use_awaitable);
}

static Job write() {
  co_await timer.async_wait(asio::use_awaitable);
}

static Job timeout() {
  co_await timer.async_wait(asio::use_awaitable);
}

static Job session() {
  co_await read();
}

static Job listener() {
  for (int i = 0; i < 2; ++i)
    asio::co_spawn(loop, session(), asio::detached);
  co_await timer.async_wait(asio::use_awaitable);
}

static Job proxy() {
  co_await ((read() && write()) || timeout());
}

static Job parent() {
  co_await asio::co_spawn(loop, session(), asio::use_awaitable);
}

static void run(Job job) {
  asio::co_spawn(loop, std::move(job), asio::detached);
  loop.poll();
}

int main(int, char **argv) {
  return play(argv[1], {{"nested", [] { run(listener()); }},
                        {"operators", [] { run(proxy()); }},
                        {"spawned", [] { run(parent()); }}});
}

//      CHECK:== nested, 11 live
// CHECK-NEXT:boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:  listener: co_await timer.async_wait(asio::use_awaitable);
// CHECK-NEXT:    boost::asio::async_result::initiate
// CHECK-NEXT:boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:  session: co_await read();
// CHECK-NEXT:    read: co_await timer.async_wait(asio::use_awaitable);
// CHECK-NEXT:      boost::asio::async_result::initiate
// CHECK-NEXT:boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:  session: co_await read();
// CHECK-NEXT:    read: co_await timer.async_wait(asio::use_awaitable);
// CHECK-NEXT:      boost::asio::async_result::initiate
// CHECK-NEXT:== operators, 14 live
// CHECK-NEXT:boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:  proxy: co_await ((read() && write()) || timeout());
// CHECK-NEXT:    boost::asio::experimental::awaitable_operators::operator||
// CHECK-NEXT:      ? boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:        boost::asio::experimental::awaitable_operators::operator&&
// CHECK-NEXT:          ? boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:            read: co_await timer.async_wait(asio::use_awaitable);
// CHECK-NEXT:              boost::asio::async_result::initiate
// CHECK-NEXT:          ? boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:            write: co_await timer.async_wait(asio::use_awaitable);
// CHECK-NEXT:              boost::asio::async_result::initiate
// CHECK-NEXT:      ? boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:        timeout: co_await timer.async_wait(asio::use_awaitable);
// CHECK-NEXT:          boost::asio::async_result::initiate
// CHECK-NEXT:== spawned, 7 live
// CHECK-NEXT:boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:  parent: co_await asio::co_spawn(loop, session(), asio::use_awaitable);
// CHECK-NEXT:    boost::asio::async_result::initiate
// CHECK-NEXT:      ? boost::asio::detail::co_spawn_entry_point
// CHECK-NEXT:        session: co_await read();
// CHECK-NEXT:          read: co_await timer.async_wait(asio::use_awaitable);
// CHECK-NEXT:            boost::asio::async_result::initiate
//  CHECK-NOT:{{.}}

// FOLDED:      2 stacks
// FOLDED-NEXT:   read asio.cpp:{{[0-9]+}} awaits boost::asio::{{.*}}::initiate_async_
// FOLDED-NEXT:   session asio.cpp:
// FOLDED-NEXT: session #{{[0-9]+}} was created by #{{[0-9]+}} in listener at asio.cpp:

// ALL:      2 stacks
// ALL-NEXT:   ::initiate_async_{{[a-z_]+}} boost/asio/impl/use_awaitable.hpp:
// ALL-NEXT:   read asio.cpp:
// ALL-NEXT:   session asio.cpp:
// ALL-NEXT:   co_spawn_entry_point<…> boost/asio/impl/co_spawn.hpp:

// TREE:     {{^}}proxy asio.cpp:
// TREE-DAG: {{^(├|└)}}─ read {{.*}} (guessed)
// TREE-DAG: {{^(├|└)}}─ write {{.*}} (guessed)
// TREE-DAG: {{^(├|└)}}─ timeout {{.*}} (guessed)
