// What the plugin emits for code built with -fsanitize-coverage=trace-pc-guard.
#ifndef COINSTR_ABI_GUARD_PROBES_H
#define COINSTR_ABI_GUARD_PROBES_H

#include "abi/probes.h"

// The linker gathers each of these into one array for a program or library.
#define COINSTR_CODE_SECTION "coinstr_v2_code"             // Of coinstr_code_descriptor.
#define COINSTR_COROUTINES_SECTION "coinstr_v2_coroutines" // Of pointers to coinstr_descriptor.

// A guard, or a line that runs with one.
struct coinstr_spot_descriptor {
  uint32_t function; // Positions in `texts`.
  uint32_t symbol;
  uint32_t file;
  uint32_t line;
  uint32_t flags; // Of coinstr_guard_flag.
  uint32_t implies;
};

struct coinstr_text_descriptor {
  const char *text;
  uint32_t index; // The runtime's number for it.
};

// One compiled function.
struct coinstr_code_descriptor {
  uint32_t first_guard; // The runtime's number for spots[0], once it has one.
  uint32_t spot_count;
  uint32_t text_count;
  uint64_t hash; // Of the content, so that a library loaded twice keeps its numbers.
  const struct coinstr_spot_descriptor *spots;
  struct coinstr_text_descriptor *texts;
  const struct coinstr_descriptor *owner; // The coroutine that it is part of, or NULL.
  struct coinstr_guard_record *records;   // The runtime's.
};

// From a constructor, so that what never runs is known too.
COINSTR_EXPORT void COINSTR_PROBE(load_guards)(struct coinstr_code_descriptor *code,
                                               struct coinstr_code_descriptor *code_end,
                                               const struct coinstr_descriptor *const *coroutines,
                                               const struct coinstr_descriptor *const *end);

// Beside a guard's call, which stays. It may run after the frame has been handed off.
COINSTR_EXPORT void COINSTR_PROBE(hit)(struct coinstr_code_descriptor *code, uint32_t spot);

// The same, for the guard at the start of a function that is no coroutine's part.
COINSTR_EXPORT void COINSTR_PROBE(hit_entry)(struct coinstr_code_descriptor *code, uint32_t spot);

// Before a `suspend` probe. Totals alone miss a suspension that ends in the frame's destruction.
COINSTR_EXPORT void COINSTR_PROBE(hit_await)(struct coinstr_coroutine_record *coroutine,
                                             uint32_t ordinal);

#endif
