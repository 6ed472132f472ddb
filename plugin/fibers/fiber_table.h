// The table of fiber libraries: what each of their functions does. docs/fibers.md gives its syntax.
#ifndef COINSTR_FIBER_TABLE_H
#define COINSTR_FIBER_TABLE_H

#include "support/ir.h"

enum fiber_role {
  ROLE_CREATE,
  ROLE_RESUME,
  ROLE_RESET,
  ROLE_DESTROY,
  ROLE_YIELD,
  ROLE_SWITCH, // Yields for certain, which saves a probe.
  ROLE_WAIT,   // Yields, but has a common name, and so counts only beside the library's others.
  ROLE_EXIT,
  ROLE_SPAWN, // Makes a Boost.Context fiber.
  ROLE_INNER, // Its ucontext calls are the library's own means.
  ROLE_COUNT
};

enum { NO_OPERAND = -1, RESULT_OPERAND = -2 };

struct operand {
  int position;
  bool is_indirect;
};

struct fiber_row {
  enum fiber_role role;
  unsigned library;
  const char *function; // Globs.
  const char *caller;   // NULL for any.
  unsigned parameters;
  struct operand handle;
  struct operand entry;
};

struct fiber_table {
  struct fiber_row *rows;
  unsigned count;
  char *text; // Which the rows point into.
};

// The built-in rows, and those in the file that COINSTR_FIBER_LIBRARIES names. If that cannot be
// used, this reports a compile error.
struct fiber_table fiber_table_load(LLVMContextRef context);
void fiber_table_free(struct fiber_table *table);

// Matches a function's qualified name, which is kept in `name`, from malloc, once it is needed.
bool fiber_glob_matches(const char *glob, LLVMValueRef function, char **name);

#endif
