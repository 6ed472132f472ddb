// Keeps THREADS threads busy for three seconds in one of several ways, for bench_checks.py.
#include "measure.h"
#include "scheduler.h"
#include "task.h"

#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

Detached serve(Queue &queue, std::string work, int64_t end_ns) {
  while (now_ns() < end_ns) {
    for (int i = 0; i < 100; i++)
      co_await queue.yield();
    if (work == "computes")
      spin_ms(2);
    if (work == "blocks")
      sleep_ms(10);
    if (work == "hangs")
      sleep_ms(3000);
  }
}

void lock_often(const char *figure) {
  constexpr long rounds = 10'000'000;
  std::mutex mutex;
  print_figure(figure, cpu_ns_each(rounds, [&] {
                 for (long i = 0; i < rounds; i++)
                   std::lock_guard guard(*hidden(&mutex));
               }));
}

Detached lock_in_coroutine() {
  lock_often("inside");
  co_return;
}

} // namespace

int main(int count, char **arguments) {
  if (count < 3) {
    std::jthread([] {}); // With one thread, glibc's locks take a short cut.
    lock_in_coroutine();
    lock_often("outside");
    return 0;
  }
  std::vector<std::jthread> threads(std::stoul(arguments[2]));
  for (std::jthread &thread : threads)
    thread = std::jthread([work = arguments[1]] {
      Queue queue;
      serve(queue, work, now_ns() + 3'000'000'000);
      queue.run();
    });
}
