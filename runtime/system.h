// The runtime's way to the kernel. It goes through syscall(), because libc's wrappers are
// cancellation points, and sanitizers and some coroutine libraries replace them.
#ifndef COINSTR_SYSTEM_H
#define COINSTR_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HOT static inline __attribute__((always_inline))
#define COLD __attribute__((cold, noinline))
#define HIDDEN __attribute__((visibility("hidden")))

// Orders all earlier stores before this one, for readers in other threads and processes.
#define PUBLISH(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
// For counters and hints, which order nothing.
#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define ADD(field, amount) __atomic_fetch_add(&(field), amount, __ATOMIC_RELAXED)

// Not a pthread mutex: ThreadSanitizer would take that for the program's own synchronisation.
struct lock {
  uint32_t state;
};

void coinstr_lock(struct lock *lock);
void coinstr_unlock(struct lock *lock);

// Zeroed private memory, or NULL. Unlike malloc's, it is invisible to the program.
void *coinstr_map(size_t bytes);
void coinstr_unmap(void *memory, size_t bytes);

// Reads a small file as a string, which is empty on failure.
void coinstr_read_file(const char *path, char *text, size_t capacity);

// Reads memory that may be unmapped.
bool coinstr_read_memory(uint64_t address, void *out, size_t bytes);

#endif
