// Two threads that are in one coroutine at once. The runtime may find that only when one of them
// leaves it, and the program may well crash first.
#include "model/findings_sources.h"

static void submit_race(struct examination *examination,
                        const struct coinstr_coroutine_record *coroutine, uint32_t tid) {
  const struct site *site = trace_site(examination->trace, coroutine->site);
  struct submission submission = {
      .finding = {.kind = FINDING_DOUBLE_RESUME,
                  .cause = CAUSE_RESUMED_RUNNING,
                  .site = await_or_definition(site),
                  .places = {known_site(examination->trace, coroutine->call_site)},
                  .count = 1},
      .moment = {.tid = tid, .id = coroutine->id, .ended_ns = coroutine->since_ns}};
  push_frame(examination, site, COINSTR_STATE_RUNNING, false);
  submit(examination, &submission);
}

void find_races(struct examination *examination) {
  struct trace *trace = examination->trace;
  const uint64_t *lost = trace_header(trace)->lost;
  // A live process's threads are read at different moments, and a loss may leave a stale record.
  if (trace_status(trace) != TRACE_DIED || lost[COINSTR_LOST_SWITCHES] || lost[COINSTR_LOST_PROBES])
    return;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREAD_STATES); i++) {
    struct coinstr_thread_state_record state;
    struct coinstr_coroutine_record coroutine;
    if (!trace_thread_state(trace, i, &state))
      continue;
    uint32_t index = trace_index_at(trace, COINSTR_POOL_COROUTINES, state.current_address);
    if (trace_coroutine(trace, index, &coroutine) &&
        coroutine_state(&coroutine) == COINSTR_STATE_RUNNING &&
        !g_hash_table_add(seen, GUINT_TO_POINTER(index)))
      submit_race(examination, &coroutine, state.tid);
  }
}
