// What a trace, or several together, cannot tell. Every view shows it: see views/common.h.
#ifndef COINSTR_READER_LOSSES_H
#define COINSTR_READER_LOSSES_H

#include "reader/trace.h"

struct losses {
  uint64_t lost[COINSTR_LOSS_COUNT];
  uint64_t damaged_traces; // Truncated or corrupt: only what is whole was read.
  uint64_t spilled_traces; // Partly in the memory of a process, out of reach.
};

// Call it after reading, since a file may shrink meanwhile.
void losses_add(struct losses *losses, const struct trace *trace);

// For JSON keys and metric labels: "events", "hop_routes".
const char *loss_name(enum coinstr_loss loss);

// One sentence for each kind of loss that occurred. Free it with g_strfreev.
char **losses_describe(const struct losses *losses);

#endif
