// A read-only mapping of a file that may shrink: pages that are gone read as zeros.
#ifndef COINSTR_READER_MAPPING_H
#define COINSTR_READER_MAPPING_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
  uint8_t *start;
  size_t size;
  volatile sig_atomic_t shrank;
  struct mapping *next;
};

// Maps the first `size` bytes, in place of what was mapped. On failure errno is set, and the old
// mapping stays.
bool mapping_open(struct mapping *mapping, int fd, size_t size);
void mapping_close(struct mapping *mapping);

// Keeps a long scan from filling this process's resident memory.
void mapping_release_pages(const struct mapping *mapping);

#endif
