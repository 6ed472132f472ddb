// Matches the words of awaiters to frames and promises.
#include "model/await_graph.h"

enum { MAX_OFFSETS = 8, MAX_PROBES = 4096, SETTLED_NS = 10000000 };

struct frame_index {
  struct live_coroutine *all;
  uint32_t *slots; // 1 + the index of a coroutine.
  uint64_t mask;
  uint32_t offsets[MAX_OFFSETS]; // 0, and then where promises lie in frames.
  unsigned offset_count;
};

// Neighbours in memory get neighbouring slots, which spares most cache misses. NULL only if a
// damaged trace has piled frames up.
static uint32_t *find_slot(const struct frame_index *index, uint64_t address) {
  uint64_t slot = (address >> 4) + ((address >> 12) * 0x9e3779b97f4a7c15 >> 32);
  for (unsigned probes = 0; probes < MAX_PROBES; probes++, slot++) {
    uint32_t *found = &index->slots[slot & index->mask];
    if (!*found || index->all[*found - 1].frame_address == address)
      return found;
  }
  return NULL;
}

static void add_offset(struct frame_index *index, uint32_t offset) {
  for (unsigned i = 0; i < index->offset_count; i++)
    if (index->offsets[i] == offset)
      return;
  if (index->offset_count < MAX_OFFSETS)
    index->offsets[index->offset_count++] = offset;
}

// Of two at one address, the earlier is gone: it was freed undestroyed, or during the scan.
static struct frame_index index_frames(const struct live *live) {
  struct frame_index index = {.all = live->coroutines, .offset_count = 1};
  index.mask = ((uint64_t)4 << g_bit_storage(live->count)) - 1;
  index.slots = g_new0(uint32_t, index.mask + 1);
  for (uint32_t i = 0; i < live->count; i++) {
    const struct live_coroutine *coroutine = &live->coroutines[i];
    uint32_t *slot = coroutine->is_fiber ? NULL : find_slot(&index, coroutine->frame_address);
    if (slot && (!*slot || index.all[*slot - 1].born_ns <= coroutine->born_ns))
      *slot = i + 1;
    add_offset(&index, coroutine->function->promise_offset);
  }
  return index;
}

static bool may_await(const struct live_coroutine *waiter, const struct live_coroutine *target) {
  // Born later, it has only taken over the address.
  if (target->born_ns > waiter->since_ns)
    return false;
  // A yield's awaiter often names the consumer; it awaits only a nested generator.
  if (waiter->site->kind == COINSTR_SITE_YIELD)
    return target->creator == waiter;
  // An awaiter may point at its own promise, or at a parent's for its context.
  return !is_among_creators(target, waiter);
}

static struct live_coroutine *find_target(const struct frame_index *index,
                                          const struct live_coroutine *waiter, uint64_t word) {
  for (unsigned i = 0; word && i < index->offset_count; i++) {
    const uint32_t *slot = find_slot(index, word - index->offsets[i]);
    struct live_coroutine *target = slot && *slot ? &index->all[*slot - 1] : NULL;
    if (target && (i == 0 || target->function->promise_offset == index->offsets[i]))
      return may_await(waiter, target) ? target : NULL;
  }
  return NULL;
}

static bool has_awaiter(const struct live_coroutine *coroutine) {
  return coroutine->state == COINSTR_STATE_SUSPENDED && !coroutine->is_fiber &&
         !coroutine->is_torn && coroutine->site->kind != COINSTR_SITE_INITIAL;
}

// A field that only await_suspend sets still holds whatever was there before, often the handle of
// an earlier await. The first field is seldom of that kind.
static bool is_left_over(const struct live_coroutine *waiter, const struct live_coroutine *target,
                         unsigned word) {
  if (target->since_ns >= waiter->since_ns)
    return false;
  if (target->state == COINSTR_STATE_SUSPENDED && target->site->kind == COINSTR_SITE_YIELD)
    return true;
  return word > 0 && target->state == COINSTR_STATE_FINISHED;
}

// One that was read before the waiter may since have left its address to another.
static bool is_still_live(const struct live *live, const struct live_coroutine *target) {
  struct coinstr_coroutine_record now;
  return trace_status(live->trace) != TRACE_RUNNING ||
         (trace_coroutine(live->trace, target->record, &now) && now.id == target->id);
}

// While a process runs, the scan misses a child that is born behind it or ends ahead of it.
static bool is_settled(const struct live *live, const struct live_coroutine *waiter) {
  enum trace_status status = trace_status(live->trace);
  return status == TRACE_EXITED || status == TRACE_DIED ||
         (trace_age(live->trace, waiter->since_ns) >= SETTLED_NS &&
          live_is_unchanged(live, waiter));
}

struct edge {
  struct live_coroutine *waiter;
  struct live_coroutine *target;
};

// Edges to children come first, so that a cycle loses the edge that points back.
struct postponed {
  GArray *sure;
  GArray *doubtful; // From a second field to another's child.
};

static void match_words(struct await_graph *graph, const struct frame_index *index,
                        struct live_coroutine *waiter, struct postponed *postponed) {
  bool has_target = false;
  for (unsigned word = 0; word < G_N_ELEMENTS(waiter->words); word++) {
    struct edge edge = {waiter, find_target(index, waiter, waiter->words[word])};
    bool is_sure = word == 0 || has_target;
    has_target |= edge.target != NULL;
    if (!edge.target || is_left_over(waiter, edge.target, word))
      continue;
    if (edge.target->creator == waiter)
      await_link(graph, waiter, edge.target, false);
    else if (is_still_live(graph->live, edge.target))
      g_array_append_val(is_sure ? postponed->sure : postponed->doubtful, edge);
  }
  waiter->awaits_gone = !has_target &&
                        (waiter->awaits_child || live_gone_ending(graph->live, waiter)) &&
                        is_settled(graph->live, waiter);
}

// It is believed of a task that was handed to the waiter, or that others await in the same way.
static void link_doubtful(struct await_graph *graph, struct edge edge) {
  const struct live_coroutine *other = edge.target->waiter;
  if (other ? g_str_equal(other->site->awaiter, edge.waiter->site->awaiter)
            : edge.target->born_ns <= edge.waiter->born_ns)
    await_link(graph, edge.waiter, edge.target, false);
  else if (edge.target->since_ns >= edge.waiter->since_ns)
    await_link(graph, edge.waiter, edge.target, true);
}

void await_match_pointers(struct await_graph *graph) {
  struct live *live = graph->live;
  struct frame_index index = index_frames(live);
  g_autoptr(GArray) sure = g_array_new(false, false, sizeof(struct edge));
  g_autoptr(GArray) doubtful = g_array_new(false, false, sizeof(struct edge));
  for (uint32_t i = 0; i < live->count; i++)
    if (has_awaiter(&live->coroutines[i]))
      match_words(graph, &index, &live->coroutines[i], &(struct postponed){sure, doubtful});
  g_free(index.slots);
  for (unsigned i = 0; i < sure->len; i++) {
    struct edge edge = g_array_index(sure, struct edge, i);
    await_link(graph, edge.waiter, edge.target, false);
  }
  for (unsigned i = 0; i < doubtful->len; i++)
    link_doubtful(graph, g_array_index(doubtful, struct edge, i));
}
