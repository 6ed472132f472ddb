// The cheapest callbacks that a program with guards can have.
#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
void __sanitizer_cov_trace_pc_guard(const uint32_t *guard) {
  (void)guard;
}

void __sanitizer_cov_trace_pc_guard_init(const uint32_t *start, const uint32_t *stop) {
  (void)start;
  (void)stop;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
