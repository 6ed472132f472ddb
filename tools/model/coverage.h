// Which code ran under which coroutine function, over any number of traces. A compiled function
// merges with those that have the same symbol and lines. Coverage outlives its traces.
#ifndef COINSTR_MODEL_COVERAGE_H
#define COINSTR_MODEL_COVERAGE_H

#include "model/totals.h"

// A function of the source, with its inlined copies and, if it is a coroutine, its parts.
struct covered_function {
  const char *name;
  const char *file;
  uint32_t line;
  bool ran;
  uint64_t calls;   // Those that were inlined are not counted.
  GPtrArray *lines; // Of struct covered_line, rising.
};

struct covered_line {
  struct covered_function *function;
  uint32_t number;
  bool is_split; // A coroutine may leave it in one of its parts, and come back to it in another.
  uint64_t runs;
};

// A guard's hits under one coroutine function.
struct guard_hits {
  const struct site *coroutine; // NULL for none, and for a guard that was never hit.
  const struct covered_function *function;
  const char *symbol;
  uint32_t guard; // Tells guards apart, within this coverage.
  uint32_t line;
  uint64_t hits;
};

struct line_runs {
  const struct covered_line *line;
  uint64_t runs;
};

// What a function did under one coroutine function.
struct function_use {
  const struct covered_function *function;
  uint64_t calls;
  uint64_t hits;
  GArray *lines; // Of struct line_runs, rising. Only those that ran.
};

struct coroutine_use {
  const struct site *coroutine; // NULL for none.
  uint64_t hits;
  GPtrArray *functions; // Of struct function_use, most hits first.
};

enum await_state {
  AWAIT_NEVER_REACHED,
  AWAIT_NEVER_SUSPENDED, // Always ready or declined; or its line has no count to tell by.
  AWAIT_NEVER_RESUMED,
  AWAIT_RESUMED,
};

struct covered_await {
  const struct site *site;
  enum await_state state;
  uint64_t suspensions;
  uint64_t resumes;
};

struct tally {
  uint64_t covered;
  uint64_t all;
};

struct coverage {
  GArray *guards;        // Of struct guard_hits.
  GPtrArray *coroutines; // Of struct coroutine_use, most hits first, and then none.
  GPtrArray *functions;  // Of struct covered_function, by file and line.
  GArray *awaits;        // Of struct covered_await, by file and line.
  struct tally guard_tally;
  bool has_inlining; // Code that was inlined and then folded away has nothing left to count.
  struct losses losses;
  struct coverage_source *source;
};

// Counts only what ran under coroutines that match `coroutine`, unless that is NULL. It fails if
// no trace has guards.
struct coverage *coverage_read(char **traces, const char *coroutine, GError **error);
void coverage_free(struct coverage *coverage);
typedef struct coverage Coverage; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Coverage, coverage_free)

// For g_ptr_array_sort: by number.
int compare_covered_lines(const void *left, const void *right);

// "never reached" and so on.
const char *await_state_name(enum await_state state);

// Sets the error for traces that have no guards, and gives false.
bool set_no_guards_error(char **traces, GError **error);

#endif
