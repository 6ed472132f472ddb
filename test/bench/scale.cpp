// scale WORKLOAD...: the cost of tracing where caches and fast paths do not help.
#include "generator.h"
#include "measure.h"
#include "resident.h"

#include <algorithm>
#include <atomic>
#include <barrier>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#ifdef WITH_API
#include <coinstr.h>
#endif

namespace {

constexpr long million = 1000000;

[[gnu::noinline]] Generator<long> numbers() {
  for (long i = 0;; ++i)
    co_yield i;
}

void create(std::vector<std::coroutine_handle<>> &frames) {
  for (auto &frame : frames)
    frame = numbers().release();
}

void destroy(const std::vector<std::coroutine_handle<>> &frames) {
  for (auto frame : frames)
    frame.destroy();
}

// Leaves the frames live, for the commands that read them.
void million_live() {
  std::vector<std::coroutine_handle<>> frames(million);
  print_figure("create_live", cpu_ns_each(million, [&] { create(frames); }));
  std::ranges::shuffle(frames, std::minstd_rand(std::random_device()()));
  print_figure("random_order", cpu_ns_each(2 * million, [&] {
                 for (int pass = 0; pass < 2; ++pass)
                   for (auto frame : frames)
                     frame.resume();
               }));
}

void yields(long count) {
  Generator<long> source = numbers();
  for (long i = 0; i < count; ++i)
    source.resume();
}

// Fills the history first, so that only the coroutines add to memory.
void live_bytes() {
  std::vector<std::coroutine_handle<>> frames(million);
  yields(2 * million);
  long before = resident_bytes();
  create(frames);
  print_figure("live_bytes", static_cast<double>(resident_bytes() - before));
}

// With a long history, every event goes to a page that was never touched.
void fresh_history() {
  print_figure("fresh_history", cpu_ns_each(4 * million, [] { yields(4 * million); }));
}

void thousand_threads() {
  constexpr long threads = 1000, each = 10000;
  std::atomic<double> first = 0, later = 0;
  std::barrier all_started(threads);
  {
    std::vector<std::jthread> workers;
    for (int i = 0; i < threads; ++i)
      workers.emplace_back([&] {
        first += cpu_ns_each(threads, [] { yields(1); });
        all_started.arrive_and_wait();
        later += cpu_ns_each(threads * each, [] { yields(each); });
      });
  }
  print_figure("thread_start", first);
  print_figure("many_threads", later);
}

// One thread creates a batch while another destroys the batch before.
void foreign_frees() {
  constexpr long batch = 10000, batches = 200;
  std::vector<std::coroutine_handle<>> frames[2] = {std::vector<std::coroutine_handle<>>(batch),
                                                    std::vector<std::coroutine_handle<>>(batch)};
  std::barrier swap(2);
  double destroying = 0, creating = 0;
  std::thread destroyer([&] {
    for (long i = 0; i < batches; ++i) {
      swap.arrive_and_wait();
      destroying += cpu_ns_each(batch * batches, [&] { destroy(frames[i % 2]); });
    }
  });
  for (long i = 0; i < batches; ++i) {
    creating += cpu_ns_each(batch * batches, [&] { create(frames[i % 2]); });
    swap.arrive_and_wait();
  }
  destroyer.join();
  print_figure("foreign_frees", creating + destroying);
}

// Keeps the process there for the commands that read a running one.
void wait_for_end_of_input() {
  print_figure("waiting", 1);
  std::fflush(stdout);
  std::getchar();
}

#ifdef WITH_API
template <class Call> Detached time_call(const char *name, Call call) {
  print_figure(name, cpu_ns_each(million, [call] {
                 for (long i = 0; i < million; ++i)
                   call(i);
               }));
  co_return;
}

void api() {
  std::vector<std::string> labels;
  for (long i = 0; i < million; ++i)
    labels.push_back("GET /orders/" + std::to_string(i));
  time_call("current_id", [](long) { hidden(coinstr_current_id()); });
  time_call("few_labels", [&](long i) { coinstr_set_label(labels[i % 16].c_str()); });
  time_call("new_labels", [&](long i) { coinstr_set_label(labels[i].c_str()); });
}
#endif

} // namespace

int main(int argc, char **argv) {
  const std::map<std::string, void (*)()> workloads = {
      {"million_live", million_live},
      {"live_bytes", live_bytes},
      {"fresh_history", fresh_history},
      {"thousand_threads", thousand_threads},
      {"foreign_frees", foreign_frees},
      {"wait", wait_for_end_of_input},
      {"one_yield", [] { yields(1); }},
      {"gigabyte", [] { yields(70 * million); }},
#ifdef WITH_API
      {"api", api},
#endif
  };
  for (int i = 1; i < argc; ++i)
    workloads.at(argv[i])();
}
