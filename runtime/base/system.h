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

#define SIGNAL_BIT(signal) (1ULL << ((signal) - 1))

// Orders all earlier stores before this one, for readers in other threads and processes.
#define PUBLISH(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELEASE)
#define ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)
// For counters and hints, which order nothing.
#define PEEK(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define ADD(field, amount) __atomic_fetch_add(&(field), amount, __ATOMIC_RELAXED)

// Not a pthread mutex: ThreadSanitizer would take that for the program's own synchronisation.
// Signals wait while it is held, since a handler might fork, exit or never return.
struct lock {
  uint32_t state;
  uint64_t blocked_before;
};

void coinstr_lock(struct lock *lock);
void coinstr_unlock(struct lock *lock);

// Zeroed private memory, or NULL. Unlike malloc's, it is invisible to the program.
void *coinstr_map(size_t bytes);
void coinstr_unmap(void *memory, size_t bytes);

// Reads a small file as a string, which is empty on failure.
void coinstr_read_file(const char *path, char *text, size_t capacity);

// Finds the first `needle` in a file of any length, and reads `count` numbers after it, each of
// which follows one more character.
bool coinstr_find_numbers(const char *path, const char *needle, uint64_t *numbers, size_t count);

struct file_identity {
  uint64_t device;
  uint64_t inode;
};

// All zeros if the descriptor is not open.
struct file_identity coinstr_identify(long descriptor);
bool coinstr_is_open_as(long descriptor, struct file_identity identity);

// The soft limit.
uint64_t coinstr_resource_limit(int resource);

// Reads memory that may be unmapped.
bool coinstr_read_memory(uint64_t address, void *out, size_t bytes);

#endif
