// switching [-t THREADS] [-b BURSTS] [-p] WORKLOAD...: the cost of a yield and of a task.
// Prints each workload's median over bursts of thread CPU time, and as WORKLOAD.others the mean
// CPU time of a tracer's own threads. -p pauses after each burst until those threads are idle.
#include "generator.h"
#include "measure.h"

#include <algorithm>
#include <barrier>
#include <map>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>
#else
#define ZoneScoped
#define TracyMessageL(text)
#endif

#ifdef WITH_XRAY
#include <xray/xray_interface.h>
#include <xray/xray_log_interface.h>
#endif

namespace {

constexpr long burst_length = 20000;

[[gnu::noinline, clang::xray_never_instrument]] long callee(long value) {
  return hidden(value);
}

// Tracy gets one zone a slice, and a message at a task's creation and destruction.
template <bool makes_call> [[gnu::noinline]] Generator<long> numbers() {
  for (long i = 0;; ++i) {
    long value = i;
    {
      ZoneScoped;
      if (makes_call)
        value = callee(i);
    }
    co_yield value;
  }
}

template <bool makes_call> void yields(long count) {
  Generator<long> source = numbers<makes_call>();
  for (long i = 0; i < count; ++i)
    source.resume();
}

[[gnu::noinline]] Task<long> distant_child(long value) {
  ZoneScoped;
  co_return value;
}

Task<long> inlined_child(long value) {
  ZoneScoped;
  co_return value;
}

template <Task<long> (*child)(long)> [[gnu::noinline]] Task<long> parent(long count) {
  long sum = 0;
  for (long i = 0; i < count; ++i) {
    {
      ZoneScoped;
      TracyMessageL("create");
    }
    sum += co_await child(i);
    TracyMessageL("destroy");
  }
  co_return sum;
}

template <Task<long> (*child)(long)> void tasks(long count) {
  Task<long> root = parent<child>(count);
  root.resume();
  if (root.result() != count * (count - 1) / 2)
    std::abort();
}

void clock_reads(long count) {
  for (long i = 0; i < count; ++i) {
#ifdef __aarch64__
    hidden(__builtin_arm_rsr64("cntvct_el0"));
#else
    hidden(__builtin_readcyclecounter());
#endif
  }
}

void start_tracer() {
#ifdef TRACY_ENABLE
  while (!TracyIsConnected)
    sleep_ms(1);
#endif
#ifdef WITH_XRAY
  if (__xray_log_select_mode("xray-fdr") != XRAY_REGISTRATION_OK ||
      __xray_log_init_mode("xray-fdr",
                           "func_duration_threshold_us=0:no_file_flush=true:"
                           "buffer_size=65536:buffer_max=256") != XRAY_LOG_INITIALIZED ||
      __xray_patch() != SUCCESS)
    std::abort();
#endif
}

int64_t other_threads_cpu_ns() {
  return clock_ns(CLOCK_PROCESS_CPUTIME_ID) - thread_cpu_ns();
}

// Tracy's collector looks for work every 10 ms.
void wait_for_collector() {
#ifdef TRACY_ENABLE
  int64_t before = 0;
  do {
    before = other_threads_cpu_ns();
    sleep_ms(12);
  } while (other_threads_cpu_ns() - before > 300000);
#endif
}

struct Settings {
  int threads = 1;
  int bursts = 50;
  bool pause = false;
};

using Workload = void (*)(long);

double median_burst(Workload workload, const Settings &settings) {
  std::vector<double> costs;
  for (int i = 0; i < settings.bursts; ++i) {
    costs.push_back(cpu_ns_each(burst_length, [workload] { workload(burst_length); }));
    if (settings.pause)
      wait_for_collector();
  }
  std::ranges::sort(costs);
  return costs[costs.size() / 2];
}

void measure(const std::string &name, Workload workload, const Settings &settings) {
  // The first pass fills the history, so the second shows a program that has been up a while.
  std::barrier together(settings.threads);
  auto warm_up = [&] {
    median_burst(workload, settings);
    wait_for_collector();
    together.arrive_and_wait();
  };
  std::vector<std::jthread> rivals;
  for (int i = 1; i < settings.threads; ++i)
    rivals.emplace_back([&] {
      warm_up();
      median_burst(workload, settings);
    });
  warm_up();
  int64_t before = other_threads_cpu_ns();
  print_figure(name.c_str(), median_burst(workload, settings));
  wait_for_collector();
  print_figure((name + ".others").c_str(), static_cast<double>(other_threads_cpu_ns() - before) /
                                               static_cast<double>(settings.bursts * burst_length));
}

} // namespace

int main(int argc, char **argv) {
  const std::map<std::string, Workload> workloads = {{"yield", yields<false>},
                                                     {"yield_call", yields<true>},
                                                     {"task", tasks<distant_child>},
                                                     {"task_inlined", tasks<inlined_child>},
                                                     {"clock", clock_reads}};
  Settings settings;
  for (int option = 0; (option = getopt(argc, argv, "t:b:p")) != -1;) {
    if (option == 't')
      settings.threads = std::stoi(optarg);
    else if (option == 'b')
      settings.bursts = std::stoi(optarg);
    else if (option == 'p')
      settings.pause = true;
    else
      return 2;
  }
  start_tracer();
  for (int i = optind; i < argc; ++i)
    measure(argv[i], workloads.at(argv[i]), settings);
#ifdef TRACY_ENABLE
  // On a normal exit Tracy would wait for a real server's last questions.
  std::fflush(stdout);
  _exit(0);
#endif
}
