// Finds or makes the rows of totals. Only the model's own files include it.
#ifndef COINSTR_MODEL_TOTALS_INDEX_H
#define COINSTR_MODEL_TOTALS_INDEX_H

#include "model/totals.h"

// Tells processes apart across machines and runs.
struct process_key {
  uint64_t run_id;
  uint64_t start_realtime_ns;
  uint64_t pid;
};

struct thread_row {
  struct thread_totals totals;
  struct process_key process;
  uint32_t index; // Of its record, whose tid may change.
};

struct route_row {
  struct route_totals totals;
  struct process_key process;
};

struct function_totals *function_row(struct totals *totals, const struct site *site);
struct site_totals *site_row(struct totals *totals, const struct site *site);
struct thread_totals *thread_row(struct totals *totals, struct process_key process, uint32_t index);
struct route_totals *route_row(struct totals *totals, struct process_key process,
                               struct site_totals *site, uint32_t from_tid, uint32_t to_tid);

// A copy that lasts as long as the totals.
const char *totals_keep(struct totals *totals, const char *text);

#endif
