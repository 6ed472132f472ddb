// Has watchers look in turn, within a small share of a core, and prints what is new at once.
#ifndef COINSTR_WATCH_WATCH_LOOP_H
#define COINSTR_WATCH_WATCH_LOOP_H

#include "views/findings.h"
#include "watch/watcher.h"

// Keeps a job that recurs to a share of the time.
struct pace {
  uint64_t started_cpu_ns;
  uint64_t cost_ns;
  uint64_t ended_ns;
};

// Whether it has rested for `least_ns`, and for `factor` times what it last cost. If so it begins.
bool pace_begin(struct pace *pace, uint64_t least_ns, unsigned factor);
void pace_end(struct pace *pace);

struct watch_loop {
  GPtrArray *watchers;
  struct findings_style style;
  bool only_ongoing_stalls;
  finding_filter *filter;
  void *filter_data;

  GHashTable *printed; // The identities of findings.
  unsigned news;
  struct pace reviews;
  int64_t allowance_ns; // Of CPU time.
  uint64_t last_ns;
  uint64_t last_cpu_ns;
};

// Fills in the rest of a watch loop whose options are set.
void watch_loop_start(struct watch_loop *loop);
void watch_loop_clear(struct watch_loop *loop);
typedef struct watch_loop WatchLoop; // For g_auto.
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WatchLoop, watch_loop_clear)

// Gives the time to rest before the next round.
uint64_t watch_loop_round(struct watch_loop *loop);

#endif
