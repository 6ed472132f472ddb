// The guards and hits of traces, merged but not yet added up. Only the model's own files include
// it.
#ifndef COINSTR_MODEL_COVERAGE_SOURCE_H
#define COINSTR_MODEL_COVERAGE_SOURCE_H

#include "model/coverage.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// A guard record of any of the traces.
struct spot {
  struct covered_function *function;
  struct covered_line *line; // NULL unless the spot's count is its line's.
  const char *symbol;
  uint32_t line_number;
  uint32_t flags;
  uint32_t implies; // Stays within the unit.
  uint32_t unit;    // The first spot of its compiled function.
};

struct spot_hits {
  const struct site *coroutine;
  uint32_t spot;
  uint64_t hits;
};

struct coverage_source {
  struct totals *totals; // It has a row for every site of a coroutine, and keeps all strings.
  GArray *spots;
  GArray *hits;            // Of struct spot_hits. A pair may appear many times.
  GHashTable *suspensions; // From struct site_totals to a count.
  GHashTable *functions;   // Each is a set of the rows themselves.
  GHashTable *lines;
  GHashTable *units;
};

struct coverage_source *coverage_source_new(void);
void coverage_source_free(struct coverage_source *source);
void coverage_source_add(struct coverage_source *source, struct trace *trace);

// NULL if the line has no count.
struct covered_line *coverage_source_line(const struct coverage_source *source,
                                          const struct site *site);

#endif
