// Serves orders on demand. Each line of input is a command, and gets "ok" once it is done.
#include "coinstr.h"
#include "scheduler.h"
#include "task.h"
#include "thread_pool.h"
#include "timing.h"

#include <cstdio>
#include <cstring>
#include <unistd.h>

static Queue queue;
static Event never;

namespace shop {

Task<int> price() {
  co_await queue.yield();
  co_return 3;
}

Detached order(const char *label) {
  coinstr_set_label(label);
  co_await price();
}

Detached ship(ThreadPool &packer, ThreadPool &courier) {
  co_await packer.schedule();
  co_await courier.schedule();
}

Detached audit(long ms) {
  co_await queue.yield();
  spin_ms(ms);
}

Detached linger() {
  coinstr_set_label("lingering");
  co_await never;
}

Detached poll(long rounds) {
  coinstr_set_label("polling");
  for (long i = 0; i != rounds; ++i)
    co_await queue.yield();
  co_await never;
}

Detached converse(long rounds) {
  coinstr_set_label("first");
  for (long i = 0; i < rounds; ++i)
    co_await queue.yield();
  coinstr_set_label("second");
  co_await never;
}

Detached shuttle(ThreadPool &here, ThreadPool &there) {
  for (;;) {
    co_await here.schedule();
    for (int i = 0; i < 50; ++i)
      co_await []() -> Task<> { co_return; }();
    co_await there.schedule();
  }
}

Detached hang() {
  std::puts("ok");
  std::fflush(stdout);
  pause();
  co_return;
}

} // namespace shop

static void obey(const char *command, long number, ThreadPool &packer, ThreadPool &courier) {
  auto is = [command](const char *word) { return std::strcmp(command, word) == 0; };
  if (is("audit"))
    shop::audit(number);
  if (is("poll"))
    shop::poll(number);
  if (is("converse"))
    shop::converse(number);
  if (is("hang"))
    shop::hang();
  if (is("hostile"))
    shop::order("\033[2J\"\\\n\xff\xc2\x9b</script>");
  for (long i = 0; i < number; ++i) {
    if (is("order"))
      shop::order("checkout");
    if (is("ship"))
      shop::ship(packer, courier);
    if (is("linger"))
      shop::linger();
    if (is("shuttle"))
      shop::shuttle(packer, courier);
  }
  queue.run();
  if (is("ship")) {
    packer.wait_idle();
    courier.wait_idle();
  }
}

int main() {
  ThreadPool packer(1, "packer"), courier(1, "courier");
  char command[32];
  for (long number; std::scanf("%31s %ld", command, &number) == 2;) {
    obey(command, number, packer, courier);
    std::puts("ok");
    std::fflush(stdout);
  }
}
