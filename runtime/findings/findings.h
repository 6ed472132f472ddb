// Keeps findings, grouped by kind, sites and thread.
#ifndef COINSTR_FINDINGS_H
#define COINSTR_FINDINGS_H

#include "probes/coroutine.h"

struct occurrence {
  enum coinstr_finding_kind kind;
  uint32_t site;
  uint32_t other_site;
  uint32_t call_site;
  uint64_t ns;
  uint64_t id;
  const coroutine_record *coroutine; // May be NULL, or have gone to another ID.
};

// Returns NULL if there is no room.
struct coinstr_finding_record *coinstr_raise(const struct lane *lane,
                                             const struct occurrence *occurrence);

// Raises it the first time, and lengthens it after that.
void coinstr_raise_ongoing(const struct lane *lane, struct ongoing *ongoing,
                           const struct occurrence *occurrence);

#endif
