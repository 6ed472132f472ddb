// The trace's storage: a file that grows in separately mapped extents, and never shrinks.
#ifndef COINSTR_TRACE_FILE_H
#define COINSTR_TRACE_FILE_H

#include "process/process.h"

// For when the runtime is loaded.
void coinstr_prepare_descriptor(void);

// The rest need the process lock.

// Sets a zeroed header, or returns false if there is no memory. Without a file, it warns.
bool coinstr_create_file(void);

// Whole zeroed pages. What is not `essential` is refused once it would cost the program memory.
struct space coinstr_take_space(size_t bytes, bool is_essential);

// Closes the parent's file, in a forked child.
void coinstr_abandon_file(void);

#endif
