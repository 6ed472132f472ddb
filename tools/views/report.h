// The report's two forms, over rows that are already chosen and sorted.
#ifndef COINSTR_VIEWS_REPORT_H
#define COINSTR_VIEWS_REPORT_H

#include "model/totals.h"

struct report {
  const struct totals *totals;
  const char *process; // A description, if there is one trace.
  const char *since;   // The snapshot's path, or NULL.
  uint64_t findings;
  unsigned limit; // Rows in each table; 0 for all.
  bool all_routes;
  GPtrArray *functions; // Of struct function_totals, and so on.
  GPtrArray *sites;
  GPtrArray *hopping_sites;
  GPtrArray *threads;
  GPtrArray *routes;
  GPtrArray *pool_routes; // See routes_between_pools.
};

static inline unsigned report_rows(const struct report *report, const GPtrArray *rows) {
  return report->limit ? MIN(report->limit, rows->len) : rows->len;
}

void print_report_text(const struct report *report);
void print_report_json(const struct report *report);

#endif
