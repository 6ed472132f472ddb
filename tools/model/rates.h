// What a process did between two looks at it, by function and by site.
#ifndef COINSTR_MODEL_RATES_H
#define COINSTR_MODEL_RATES_H

#include "model/totals.h"

enum rate_figure {
  RATE_LIVE,       // For a site: those that wait there.
  RATE_STARTS,     // A second: creations, or a site's resumes.
  RATE_BUSY,       // The share of one thread spent running. Functions only.
  RATE_P99_NS,     // Of the waits that ended.
  RATE_HOPS,       // A second.
  RATE_RUNNING_NS, // The longest slice that has not ended; for a site, of those that began there.
  RATE_WAITING_NS, // The longest wait that has not ended.
  RATE_FIGURE_COUNT
};

struct rate_row {
  const struct site *site; // An ENTRY in a function's row.
  double figures[RATE_FIGURE_COUNT];
  bool is_user_code;
};

// Rows in which every figure is 0 are left out.
struct rates {
  GArray *functions; // Of struct rate_row.
  GArray *sites;
  struct rate_row sum;
  uint64_t interval_ns;
  struct totals *totals; // At the later look.
};

// Looks at the trace as it is now. The first interval begins with the process.
void rates_update(struct rates *rates, struct trace *trace);
void rates_clear(struct rates *rates);

#endif
