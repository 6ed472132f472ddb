// What a guard hit costs inside a coroutine: `guard_hits [THREADS]`. All threads hit the same
// guards.
#include "measure.h"
#include "task.h"

#include <cstdlib>
#include <map>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr long calls = 20'000'000;
constexpr int spread = 256;

template <int N> __attribute__((noinline)) void leaf() {
  asm volatile("" : : "i"(N));
}

template <int... N>
inline __attribute__((always_inline, no_sanitize("coverage"))) void
call_each(std::integer_sequence<int, N...> /*numbers*/) {
  (leaf<N>(), ...);
}

// The loops have no guards of their own, so each call is one hit.
__attribute__((noinline, no_sanitize("coverage"))) void one_guard() {
  for (long i = 0; i < calls; ++i)
    leaf<0>();
}

__attribute__((noinline, no_sanitize("coverage"))) void many_guards() {
  for (long i = 0; i < calls / spread; ++i)
    call_each(std::make_integer_sequence<int, spread>());
}

// Ordinary code, in which some blocks have no guard and so get a probe of their own.
void use_map() {
  std::map<long, long> counts;
  for (long i = 0; i < calls / 16; ++i)
    if (++counts[i * 7 % 16] % 64 == 0)
      counts.erase(i % 16);
  hidden(counts.size());
}

Detached in_coroutine(void (*work)(), double &ns) {
  ns = cpu_ns_each(calls, work);
  co_return;
}

void measure(const char *name, void (*work)(), int thread_count) {
  std::vector<double> ns(static_cast<size_t>(thread_count));
  std::vector<std::thread> threads;
  threads.reserve(ns.size());
  for (double &result : ns)
    threads.emplace_back([work, &result] { in_coroutine(work, result); });
  double sum = 0;
  for (size_t i = 0; i < ns.size(); ++i) {
    threads[i].join();
    sum += ns[i];
  }
  print_figure(name, sum / thread_count);
}

} // namespace

int main(int argc, char **argv) {
  int threads = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 1;
  measure("one", one_guard, threads);
  measure("many", many_guards, threads);
  measure("map", use_map, threads);
}
