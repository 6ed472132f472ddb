// A user's own callbacks, which print the count of every guard at exit.
#include <cstdint>
#include <cstdio>

static uint32_t guard_count;
static uint64_t hits[1 << 16];

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" void __sanitizer_cov_trace_pc_guard_init(uint32_t *start, const uint32_t *stop) {
  for (; start < stop && !*start; ++start)
    *start = ++guard_count;
}

extern "C" void __sanitizer_cov_trace_pc_guard(const uint32_t *guard) {
  __atomic_fetch_add(&hits[*guard], 1, __ATOMIC_RELAXED);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

__attribute__((destructor, no_sanitize("coverage"))) static void print_hits() {
  for (uint32_t guard = 1; guard <= guard_count; ++guard)
    std::printf("%lu\n", hits[guard]);
}
