// The trace's storage: a file that grows in separately mapped extents, and never shrinks. All of
// this needs the process lock.
#ifndef COINSTR_TRACE_FILE_H
#define COINSTR_TRACE_FILE_H

#include "trace_format.h"

#include <stdbool.h>
#include <stddef.h>

struct space {
  char *address; // NULL if there was no room.
  uint64_t offset;
  size_t bytes;
};

// Remembers the directory to which a relative `output` refers.
void coinstr_note_directory(void);

// Gives a zeroed header, or NULL if there is no memory. Where there can be no file, it warns.
struct coinstr_trace_header *coinstr_create_file(void);

// Whole zeroed pages. Once the file cannot grow they are in memory, if `may_spill`.
struct space coinstr_take_space(size_t bytes, bool may_spill);

#endif
