#include "model/await_graph.h"

enum { MAX_CREATORS = 16 };

static uint32_t index_of(const struct await_graph *graph, const struct live_coroutine *coroutine) {
  return (uint32_t)(coroutine - graph->live->coroutines);
}

// Halves the path as it goes, so that a deep chain is not walked again and again.
static uint32_t find_root(struct await_graph *graph, uint32_t index) {
  uint32_t *up = graph->towards_root;
  while (up[index]) {
    if (up[up[index] - 1])
      up[index] = up[up[index] - 1];
    index = up[index] - 1;
  }
  return index;
}

// The link past the last coroutine whose first waiter this is. It may lead to one that is shared.
static struct live_coroutine **end_of_own(struct live_coroutine *waiter) {
  struct live_coroutine **link = &waiter->awaited;
  while (*link && (*link)->waiter == waiter)
    link = &(*link)->sibling;
  return link;
}

void await_link(struct await_graph *graph, struct live_coroutine *waiter,
                struct live_coroutine *awaited, bool is_guess) {
  if (awaited->waiter) {
    if (is_guess || awaited->waiter == waiter)
      return;
    *end_of_own(waiter) = awaited;
    graph->has_shared = true;
    return;
  }
  uint32_t root = find_root(graph, index_of(graph, waiter));
  if (root == index_of(graph, awaited))
    return;
  graph->towards_root[index_of(graph, awaited)] = root + 1;
  awaited->waiter = waiter;
  awaited->waiter_is_guess = is_guess;
  // A sure edge stays first.
  struct live_coroutine *first = waiter->awaited;
  bool keeps_first = first && first->waiter == waiter && !first->waiter_is_guess;
  struct live_coroutine **link = keeps_first ? &first->sibling : &waiter->awaited;
  awaited->sibling = *link;
  *link = awaited;
}

bool is_among_creators(const struct live_coroutine *creator,
                       const struct live_coroutine *coroutine) {
  for (unsigned i = 0; i <= MAX_CREATORS && coroutine && coroutine->born_ns >= creator->born_ns;
       i++, coroutine = coroutine->creator)
    if (coroutine == creator)
      return true;
  return false;
}

// First waiters form a forest, so each cycle has an edge to a shared coroutine. Peeling from the
// roots leaves only cycles and what hangs from them, whose edges of that kind are then dropped.
void await_finish(struct await_graph *graph) {
  if (!graph->has_shared)
    return;
  struct live_coroutine *all = graph->live->coroutines;
  uint32_t count = graph->live->count, ready_count = 0;
  g_autofree uint32_t *waiters = g_new0(uint32_t, count);
  g_autofree uint32_t *ready = g_new(uint32_t, count);
  for (uint32_t i = 0; i < count; i++)
    FOR_EACH_AWAITED (awaited, &all[i])
      waiters[awaited - all]++;
  for (uint32_t i = 0; i < count; i++)
    if (!waiters[i])
      ready[ready_count++] = i;
  while (ready_count > 0) {
    const struct live_coroutine *waiter = &all[ready[--ready_count]];
    FOR_EACH_AWAITED (awaited, waiter)
      if (--waiters[awaited - all] == 0)
        ready[ready_count++] = index_of(graph, awaited);
  }
  for (uint32_t i = 0; i < count; i++)
    if (waiters[i])
      *end_of_own(&all[i]) = NULL;
}
