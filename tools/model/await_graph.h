// Finds the edges of the live model. Only the model's own files include it.
#ifndef COINSTR_MODEL_AWAIT_GRAPH_H
#define COINSTR_MODEL_AWAIT_GRAPH_H

#include "model/live.h"

struct await_graph {
  struct live *live;
  uint32_t *towards_root; // For each coroutine: 1 + the index of one above it, or 0 for a root.
  bool has_shared;
};

// `started` was created, first resumed or first transferred to by the await_suspend of `starter`,
// which has not been resumed since.
struct start {
  struct live_coroutine *starter;
  struct live_coroutine *started;
};

// Adds the edge unless `awaited` is the root above `waiter`. A guess needs `awaited` to be a root.
void await_link(struct await_graph *graph, struct live_coroutine *waiter,
                struct live_coroutine *awaited, bool is_guess);

// Whether it is, or created directly or through a few others, `coroutine`.
bool is_among_creators(const struct live_coroutine *creator,
                       const struct live_coroutine *coroutine);

// A coroutine awaits the one at whose frame or promise its awaiter points.
void await_match_pointers(struct await_graph *graph);
// For those that no awaiter points at. `starts` are of struct start.
void await_guess_fan_out(struct await_graph *graph, const GArray *starts);
// The last step.
void await_finish(struct await_graph *graph);

#endif
