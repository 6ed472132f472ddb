// Matches the words of awaiters to frames and promises.
#include "model/await_graph.h"

enum { MAX_OFFSETS = 8, MAX_PROBES = 4096 };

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

void await_match_pointers(struct await_graph *graph) {
  struct live *live = graph->live;
  struct frame_index index = index_frames(live);
  // Edges to children come first, so that a cycle loses the edge that points back.
  g_autoptr(GPtrArray) later = g_ptr_array_new();
  for (uint32_t i = 0; i < live->count; i++) {
    struct live_coroutine *waiter = &live->coroutines[i];
    bool has_target = false;
    for (unsigned word = 0; word < G_N_ELEMENTS(waiter->words) && has_awaiter(waiter); word++) {
      struct live_coroutine *target = find_target(&index, waiter, waiter->words[word]);
      has_target |= target != NULL;
      if (target && target->creator == waiter) {
        await_link(graph, waiter, target, false);
      } else if (target) {
        g_ptr_array_add(later, waiter);
        g_ptr_array_add(later, target);
      }
    }
    waiter->awaits_gone = !has_target && has_awaiter(waiter) &&
                          (waiter->awaits_child || live_gone_note(live, waiter));
  }
  for (unsigned i = 0; i < later->len; i += 2)
    await_link(graph, later->pdata[i], later->pdata[i + 1], false);
  g_free(index.slots);
}
