#include "views/dump.h"

struct dump dump_open(struct trace *trace, coroutine_test *wants, void *data) {
  struct dump dump = {.live = live_new(trace), .symbols = symbols_new(trace), .out = stdout};
  dump.activities = activities_new(dump.live, dump.symbols);
  dump.stacks = stacks_new_through(dump.live, wants, data);
  return dump;
}

void dump_close(struct dump *dump) {
  g_array_unref(dump->activities);
  stacks_free(dump->stacks);
  symbols_free(dump->symbols);
  live_free(dump->live);
}

void dump_for_each(const struct dump *dump, dump_visitor *visit, void *data) {
  g_autoptr(GHashTable) active = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < dump->activities->len; i++) {
    const struct activity *activity = &g_array_index(dump->activities, struct activity, i);
    g_hash_table_add(active, (void *)activity->coroutine);
    if (stacks_frame_of(dump->stacks, activity->coroutine) &&
        !visit(dump, activity->coroutine, activity, data))
      return;
  }
  for (uint32_t i = 0; i < dump->live->count && !ferror(dump->out); i++) {
    const struct live_coroutine *coroutine = &dump->live->coroutines[i];
    if (stacks_frame_of(dump->stacks, coroutine) && !g_hash_table_contains(active, coroutine) &&
        !visit(dump, coroutine, NULL, data))
      return;
  }
}

bool has_creation_stack(const struct dump *dump, const struct live_coroutine *coroutine) {
  uint64_t addresses[3]; // Every origin has two.
  return trace_origin(dump->live->trace, coroutine->origin, addresses, G_N_ELEMENTS(addresses)) ==
         G_N_ELEMENTS(addresses);
}
