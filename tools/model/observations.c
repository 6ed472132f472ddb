#include "model/observations.h"

#include "native/threads.h"

#include <string.h>

void blocking_call_assign(struct blocking_call *to, const struct blocking_call *from) {
  struct blocking_call copy = *from;
  if (copy.frames)
    g_array_ref(copy.frames);
  blocking_call_clear(to);
  *to = copy;
}

void blocking_call_clear(struct blocking_call *call) {
  g_clear_pointer(&call->frames, g_array_unref);
  *call = (struct blocking_call){0};
}

bool gap_read(const struct trace *trace, const struct coinstr_thread_state_record *state,
              struct gap *gap) {
  *gap = (struct gap){.tid = state->tid,
                      .site = state->suspending_site,
                      .id = state->suspending_id,
                      .is_suspending = state->suspending_site != 0,
                      .since_ns = state->now_ns};
  if (!state->tid || gap->is_suspending)
    return state->tid;
  struct coinstr_coroutine_record current;
  uint32_t index = trace_index_at(trace, COINSTR_POOL_COROUTINES, state->current_address);
  if (!trace_coroutine(trace, index, &current) ||
      coroutine_state(&current) != COINSTR_STATE_RUNNING || current.tid != state->tid)
    return false;
  gap->site = current.site;
  gap->id = current.id;
  return true;
}

static uint64_t excess(uint64_t amount, uint64_t over) {
  return amount > over ? amount - over : 0;
}

// The kernel adds up a wait for a processor only when it ends, so the time of a thread that is
// ready to run counts only as far as it has run.
static void measure_thread(struct trace *trace, const struct coinstr_thread_state_record *state,
                           struct gap *gap) {
  g_autofree char *status = thread_read_file(trace_live_pid(trace), state->tid, "status");
  if (!status || strstr(status, "\nCoreDumping:\t1"))
    return;
  bool sleeps = strstr(status, "\nState:\tS") || strstr(status, "\nState:\tD");
  g_autofree char *times = thread_read_file(trace_live_pid(trace), state->tid, "schedstat");
  char *rest = times;
  uint64_t cpu_ns = times ? excess(g_ascii_strtoull(times, &rest, 10), state->usage.cpu_ns) : 0;
  uint64_t queued_ns = times ? excess(g_ascii_strtoull(rest, NULL, 10), state->usage.queued_ns) : 0;
  uint64_t gap_ns = trace_age(trace, gap->since_ns);
  if (sleeps)
    gap->slept_ns = MAX(gap->slept_ns, excess(gap_ns, cpu_ns + queued_ns));
  gap->busy_ns = MIN(cpu_ns + gap->slept_ns, gap_ns);
}

void gap_measure(struct trace *trace, const struct coinstr_thread_state_record *state,
                 struct gap *gap) {
  if (trace_live_pid(trace))
    measure_thread(trace, state, gap);
  else
    gap->busy_ns = trace_age(trace, gap->since_ns);
}

static void clear_gap(void *gap) {
  blocking_call_clear(&((struct gap *)gap)->call);
}

static void free_call(void *call) {
  blocking_call_clear(call);
  g_free(call);
}

struct observations *observations_new(void) {
  struct observations *observations = g_new(struct observations, 1);
  *observations = (struct observations){
      .gaps = g_array_new(false, false, sizeof(struct gap)),
      .calls = g_hash_table_new_full(NULL, NULL, NULL, free_call),
      .orphans = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
  g_array_set_clear_func(observations->gaps, clear_gap);
  return observations;
}

void observations_free(struct observations *observations) {
  if (!observations)
    return;
  g_array_unref(observations->gaps);
  g_hash_table_unref(observations->calls);
  g_hash_table_unref(observations->orphans);
  g_free(observations);
}

struct observations *observations_of(struct trace *trace) {
  g_autofree char *watcher_data = trace_watcher_data(trace);
  struct observations *observations = watcher_data ? observations_from_json(watcher_data) : NULL;
  if (observations)
    return observations;
  observations = observations_new();
  struct coinstr_thread_state_record state, later;
  struct gap gap;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREAD_STATES); i++) {
    if (!trace_thread_state(trace, i, &state) || !gap_read(trace, &state, &gap))
      continue;
    gap_measure(trace, &state, &gap);
    if (trace_thread_state(trace, i, &later) && later.now_ns == state.now_ns)
      g_array_append_val(observations->gaps, gap);
  }
  return observations;
}

void observations_add_call(struct observations *observations, uint32_t finding,
                           const struct blocking_call *call) {
  struct blocking_call *kept = g_hash_table_lookup(observations->calls, GUINT_TO_POINTER(finding));
  if (!kept) {
    kept = g_new0(struct blocking_call, 1);
    g_hash_table_insert(observations->calls, GUINT_TO_POINTER(finding), kept);
  }
  if (call->seen_ns >= kept->seen_ns)
    blocking_call_assign(kept, call);
}
