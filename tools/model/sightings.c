#include "model/sightings.h"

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

bool gap_read(const struct trace *trace, const struct coinstr_lane_record *lane, struct gap *gap) {
  *gap = (struct gap){.tid = lane->tid,
                      .site = lane->suspending_site,
                      .id = lane->last_suspended_id,
                      .is_suspending = lane->suspending_site != 0,
                      .since_ns = lane->now_ns};
  if (!lane->tid || gap->is_suspending)
    return lane->tid;
  struct coinstr_coroutine_record current;
  uint32_t index = trace_index_at(trace, COINSTR_POOL_COROUTINES, lane->current_address);
  if (!trace_coroutine(trace, index, &current) ||
      place_state(current.place) != COINSTR_STATE_RUNNING || current.tid != lane->tid)
    return false;
  gap->site = place_site(current.place);
  gap->id = current.id;
  return true;
}

static uint64_t excess(uint64_t amount, uint64_t over) {
  return amount > over ? amount - over : 0;
}

// The kernel adds up a wait for a processor only when it ends, so the time of a thread that is
// ready to run counts only as far as it has run.
static void measure_thread(struct trace *trace, const struct coinstr_lane_record *lane,
                           struct gap *gap) {
  g_autofree char *status = thread_read_file(trace_live_pid(trace), lane->tid, "status");
  if (!status || strstr(status, "\nCoreDumping:\t1"))
    return;
  bool sleeps = strstr(status, "\nState:\tS") || strstr(status, "\nState:\tD");
  g_autofree char *times = thread_read_file(trace_live_pid(trace), lane->tid, "schedstat");
  char *rest = times;
  uint64_t cpu_ns = times ? excess(g_ascii_strtoull(times, &rest, 10), lane->usage.cpu_ns) : 0;
  uint64_t queued_ns = times ? excess(g_ascii_strtoull(rest, NULL, 10), lane->usage.queued_ns) : 0;
  uint64_t gap_ns = trace_age(trace, gap->since_ns);
  if (sleeps)
    gap->slept_ns = MAX(gap->slept_ns, excess(gap_ns, cpu_ns + queued_ns));
  gap->busy_ns = MIN(cpu_ns + gap->slept_ns, gap_ns);
}

void gap_measure(struct trace *trace, const struct coinstr_lane_record *lane, struct gap *gap) {
  if (trace_live_pid(trace))
    measure_thread(trace, lane, gap);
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

struct sightings *sightings_new(void) {
  struct sightings *sightings = g_new(struct sightings, 1);
  *sightings = (struct sightings){
      .gaps = g_array_new(false, false, sizeof(struct gap)),
      .calls = g_hash_table_new_full(NULL, NULL, NULL, free_call),
      .orphans = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
  g_array_set_clear_func(sightings->gaps, clear_gap);
  return sightings;
}

void sightings_free(struct sightings *sightings) {
  if (!sightings)
    return;
  g_array_unref(sightings->gaps);
  g_hash_table_unref(sightings->calls);
  g_hash_table_unref(sightings->orphans);
  g_free(sightings);
}

struct sightings *sightings_of(struct trace *trace) {
  g_autofree char *annex = trace_annex(trace);
  struct sightings *sightings = annex ? sightings_from_json(annex) : NULL;
  if (sightings)
    return sightings;
  sightings = sightings_new();
  struct coinstr_lane_record lane, later;
  struct gap gap;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_LANES); i++) {
    if (!trace_lane(trace, i, &lane) || !gap_read(trace, &lane, &gap))
      continue;
    gap_measure(trace, &lane, &gap);
    if (trace_lane(trace, i, &later) && later.now_ns == lane.now_ns)
      g_array_append_val(sightings->gaps, gap);
  }
  return sightings;
}

void sightings_add_call(struct sightings *sightings, uint32_t finding,
                        const struct blocking_call *call) {
  struct blocking_call *kept = g_hash_table_lookup(sightings->calls, GUINT_TO_POINTER(finding));
  if (!kept) {
    kept = g_new0(struct blocking_call, 1);
    g_hash_table_insert(sightings->calls, GUINT_TO_POINTER(finding), kept);
  }
  if (call->seen_ns >= kept->seen_ns)
    blocking_call_assign(kept, call);
}
