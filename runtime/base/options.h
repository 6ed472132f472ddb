// COINSTR_OPTIONS.
#ifndef COINSTR_OPTIONS_H
#define COINSTR_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_CREATION_STACK = 64 };

typedef char option_path[PATH_MAX];
typedef uint64_t option_bytes;
typedef uint64_t option_duration; // Nanoseconds.
typedef uint64_t option_depth;
typedef uint64_t option_number;
typedef bool option_flag;

// Type, name and default.
#define COINSTR_OPTIONS(OPTION)                                                                    \
  OPTION(path, output, "coinstr.%p.trace")                                                         \
  OPTION(bytes, history, "16M")                                                                    \
  OPTION(duration, stall, "100ms")                                                                 \
  OPTION(duration, blocked, "5ms")                                                                 \
  OPTION(depth, creation_stack, "0")                                                               \
  OPTION(flag, function_events, "0")                                                               \
  OPTION(flag, cycle_counter, "1")                                                                 \
  OPTION(number, run_id, "0")                                                                      \
  OPTION(flag, enabled, "1")

struct options {
#define DECLARE_OPTION(type, name, default_value) option_##type name;
  COINSTR_OPTIONS(DECLARE_OPTION)
#undef DECLARE_OPTION
};

// Sets the defaults and then the pairs in `text`, which may be NULL. It warns of each bad pair.
void coinstr_parse_options(struct options *options, const char *text);

#endif
