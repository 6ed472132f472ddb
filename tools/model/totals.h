// Totals by function, site, thread and hop route, of any number of traces. Functions and sites
// merge by name and location. Totals own their strings, so they outlive their traces.
#ifndef COINSTR_MODEL_TOTALS_H
#define COINSTR_MODEL_TOTALS_H

#include "model/times.h"
#include "reader/history.h"
#include "reader/losses.h"
#include "reader/records.h"

struct coroutine_counts {
  uint64_t created;
  uint64_t finished;
  uint64_t cancelled;
  uint64_t live;
  uint64_t inherited; // Those of the live that came through fork.
};

struct function_totals {
  struct site site; // Its ENTRY. Here and below, `index` means nothing.
  struct coroutine_counts coroutines;
  uint64_t live_bytes; // Without elided frames, which count for their creators.
  struct times run;    // Slices that have ended.
  uint64_t running;    // Slices that have not, and the run time of all of them and of the longest.
  uint64_t running_ns;
  uint64_t longest_running_ns;
  uint64_t hops;
};

struct site_totals {
  struct site site;
  struct function_totals *function;
  struct times suspended; // One interval for each resume.
  uint64_t declined;
  uint64_t hops;
  // Coroutines that stand here now, and for how long all of them and the oldest have. At a FINAL
  // site they have finished, and wait to be destroyed.
  uint64_t waiting;
  uint64_t waiting_ns;
  uint64_t longest_waiting_ns;
};

struct thread_totals {
  uint32_t pid;
  uint32_t tid;
  const char *name;
  uint32_t takeovers; // Ended threads whose slices are counted here too.
  struct times run;
};

struct route_totals {
  struct site_totals *site;
  uint32_t pid;
  uint32_t from_tid;
  uint32_t to_tid;
  const char *from_name;
  const char *to_name;
  uint64_t hops;
};

// The arrays are in the order of first appearance, and views may sort them.
struct totals {
  GPtrArray *functions; // Of struct function_totals, and so on.
  GPtrArray *sites;
  GPtrArray *threads;
  GPtrArray *routes;
  struct coroutine_counts coroutines;
  struct history_counts history;
  struct losses losses;
  unsigned traces;
  uint64_t duration_ns; // The time that the traces cover, summed.
  struct totals_index *index;
};

struct totals *totals_new(void);
void totals_free(struct totals *totals);
typedef struct totals Totals; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Totals, totals_free)

void totals_add(struct totals *totals, struct trace *trace);

// Leaves what happened since `earlier`, of the same processes. What describes the present (live,
// waiting, running, the events in the history) stays.
void totals_subtract(struct totals *totals, const struct totals *earlier);

// The row for a site of any trace or any other totals, or NULL. A function is found by any of its
// sites.
struct function_totals *totals_find_function(const struct totals *totals, const struct site *site);
struct site_totals *totals_find_site(const struct totals *totals, const struct site *site);

#endif
