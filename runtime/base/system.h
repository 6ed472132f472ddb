// The runtime's way to the kernel. It goes through syscall(), because libc's wrappers are
// cancellation points, and sanitizers and some coroutine libraries replace them.
#ifndef COINSTR_SYSTEM_H
#define COINSTR_SYSTEM_H

#include "base/compiler.h"

#include <sys/syscall.h>
#include <unistd.h>

#define SIGNAL_BIT(signal) (1ULL << ((signal) - 1))

// Zeroed private memory, or NULL. Unlike malloc's, it is invisible to the program, and so is a
// failure: errno stays.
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

// Reads memory that may be unmapped. Returns 0 or an error number, and leaves errno alone.
int coinstr_read_memory(uint64_t address, void *out, size_t bytes);

#endif
