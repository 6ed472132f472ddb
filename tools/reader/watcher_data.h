// Adds to a trace what was seen from outside. It is the command's only write to a trace.
#ifndef COINSTR_READER_WATCHER_DATA_H
#define COINSTR_READER_WATCHER_DATA_H

#include "reader/trace.h"

// A descriptor for writing, or -1. For a process's trace, call it while that still runs.
int watcher_data_open(const struct trace *trace);

// Whether the process has let go of the file, which it may otherwise still extend.
bool watcher_data_can_write(int fd);

struct watcher_data {
  const char *json; // Each may be NULL or 0, if it is not known.
  uint64_t end_ns;
  uint32_t end_signal;
};

// Sets errno on failure, which leaves the trace as it reads now.
bool watcher_data_write(int fd, struct watcher_data watcher_data);

#endif
