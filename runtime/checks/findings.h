// Keeps findings, grouped by kind, sites and thread.
#ifndef COINSTR_FINDINGS_H
#define COINSTR_FINDINGS_H

#include "core/thread_state.h"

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
struct coinstr_finding_record *coinstr_raise(const struct thread_state *thread,
                                             const struct occurrence *occurrence);

// An occurrence that may go on growing. All zeros until it is raised.
struct ongoing {
  struct coinstr_finding_record *finding;
  uint64_t ns;
};

// Raises it the first time, and lengthens it after that.
void coinstr_raise_ongoing(const struct thread_state *thread, struct ongoing *ongoing,
                           const struct occurrence *occurrence);

// Its starter, if that is still in the suspension that started it; or else its creator, if that is
// still live; or else NULL.
const coroutine_record *coinstr_parent_of(const coroutine_record *child);

#endif
