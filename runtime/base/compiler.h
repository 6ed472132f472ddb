// What the runtime asks of its compiler.
#ifndef COINSTR_COMPILER_H
#define COINSTR_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define HIDDEN __attribute__((visibility("hidden")))

// For a function that a probe calls now and then. It saves the registers that it uses, so that the
// probe need not save any for a call that it seldom makes. GCC cannot do that, and is slower.
// Older Clangs accept the attribute, but overwrite the result with the register's saved value.
#if defined(__clang__) && __clang_major__ >= 19
#define SLOW_PATH __attribute__((cold, noinline, preserve_most))
#else
#define SLOW_PATH __attribute__((cold, noinline))
#endif

// Orders all earlier stores before this one, for readers in other threads and processes.
#define PUBLISH(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
// For counters and hints, which order nothing.
#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define ADD(field, amount) __atomic_fetch_add(&(field), amount, __ATOMIC_RELAXED)
// Keeps the order of the stores on either side, as a signal handler on this thread sees them.
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

// Uses an array of words as a `type`, which must fit. A feature so keeps its state in a structure
// of a lower layer, which need not know the type.
#define STATE_IN(words, type)                                                                      \
  __extension__({                                                                                  \
    _Static_assert(sizeof(type) <= sizeof(words), "enlarge " #words);                              \
    (type *)(words);                                                                               \
  })

static inline uint64_t coinstr_min(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static inline uint64_t coinstr_max(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

// a - b, or 0 if that would be negative.
static inline uint64_t coinstr_excess(uint64_t a, uint64_t b) {
  return a > b ? a - b : 0;
}

#endif
