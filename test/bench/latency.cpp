// latency SECONDS: times every yield for that long. Time spent waiting for a core is left out of
// the slow ones, so what remains is the work and the sleeps of the thread itself.
#include "generator.h"
#include "measure.h"

#include <algorithm>
#include <fcntl.h>
#include <unistd.h>

[[gnu::noinline]] static Generator<long> numbers() {
  for (long i = 0;; ++i)
    co_yield i;
}

static int64_t run_queue_ns() {
  static const int schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
  char text[64] = "";
  if (pread(schedstat, text, sizeof text - 1, 0) <= 0)
    std::abort();
  char *second_field = nullptr;
  std::strtoll(text, &second_field, 10);
  return std::strtoll(second_field, nullptr, 10);
}

int main(int, char **argv) {
  constexpr int64_t slow_ns = 100000;
  Generator<long> source = numbers();
  int64_t slowest = 0, queued = run_queue_ns();
  double slow = 0, very_slow = 0;
  for (int64_t start = now_ns(), end = start + std::atol(argv[1]) * 1000000000; start < end;) {
    source.resume();
    int64_t stop = now_ns(), length = stop - start;
    if (length > slow_ns / 10) {
      int64_t queued_before = queued;
      queued = run_queue_ns();
      length -= queued - queued_before;
      stop = now_ns();
    }
    slowest = std::max(slowest, length);
    slow += length > slow_ns;
    very_slow += length > 10 * slow_ns;
    start = stop;
  }
  print_figure("slowest", static_cast<double>(slowest));
  print_figure("slow", slow);
  print_figure("very_slow", very_slow);
}
