// The trace's storage: a file that grows in separately mapped extents, and never shrinks.
#ifndef COINSTR_TRACE_FILE_H
#define COINSTR_TRACE_FILE_H

#include "base/compiler.h"

struct space {
  char *address; // NULL if there was no room.
  uint64_t offset;
  size_t bytes;
};

// For when the runtime is loaded.
void coinstr_prepare_descriptor(void);

// The rest need the lock.

// Sets a zeroed header, or returns false if there is no memory. Without a file, it warns.
bool coinstr_create_file(void);

// Whole zeroed pages. What is not essential is refused once it would cost the program memory.
struct space coinstr_take_space(size_t bytes, bool is_essential);

// Says that the program runs untraced, unless a warning has been given already.
void coinstr_warn_of_no_memory(void);

// Closes the parent's file, in a forked child.
void coinstr_abandon_file(void);

#endif
