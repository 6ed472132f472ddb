// A wakeup is lost when a coroutine goes on awaiting one that has finished or was destroyed.
#include "model/findings_sources.h"

// A running process is not read at one moment, so the waiter may have been resumed long since.
static bool still_waits(const struct trace *trace, const struct live_coroutine *waiter) {
  struct coinstr_coroutine_record record;
  return trace_coroutine(trace, waiter->record, &record) && record.id == waiter->id &&
         record.since_ns == waiter->since_ns;
}

// With no record of when its child went, the wait counts from when that was first seen.
static uint64_t first_seen(struct examination *examination, const struct live_coroutine *waiter,
                           GHashTable *orphans) {
  struct orphan orphan = {waiter->id, waiter->since_ns, trace_now(examination->trace)};
  const struct orphan *known = g_hash_table_lookup(examination->observations->orphans, &orphan);
  if (known && known->since_ns == orphan.since_ns)
    orphan = *known;
  g_hash_table_add(orphans, g_memdup2(&orphan, sizeof orphan));
  return orphan.seen_ns;
}

// The last to finish of those that it awaits. NULL while one has yet to, as in a when_all, or if
// its awaiter points at none of them.
static const struct live_coroutine *last_finished(const struct live_coroutine *waiter) {
  const struct live_coroutine *last = NULL;
  bool is_sure = false;
  FOR_EACH_AWAITED (awaited, waiter) {
    if (awaited->state != COINSTR_STATE_FINISHED)
      return NULL;
    is_sure |= !live_edge_is_guess(waiter, awaited);
    last = last && last->since_ns > awaited->since_ns ? last : awaited;
  }
  return is_sure ? last : NULL;
}

// Gives when the child ended, or 0 if that is not known.
static uint64_t describe_child(const struct live *live, const struct live_coroutine *waiter,
                               struct finding *finding) {
  if (!waiter->awaits_gone) {
    finding->cause = CAUSE_CHILD_FINISHED;
    const struct live_coroutine *last = last_finished(waiter);
    finding->places[0] = last->function;
    return last->since_ns;
  }
  finding->cause = CAUSE_CHILD_DESTROYED;
  const struct coinstr_ending_record *ending = live_gone_ending(live, waiter);
  if (!ending)
    return 0;
  const struct site *child = known_site(live->trace, position_site(ending->position));
  finding->places[0] = child ? child->entry : NULL;
  if (position_state(ending->position) == COINSTR_STATE_FINISHED)
    finding->cause = CAUSE_CHILD_FINISHED;
  else
    finding->places[1] = known_site(live->trace, ending->call_site);
  return ending->ended_ns;
}

static void judge(struct examination *examination, const struct live_coroutine *waiter,
                  GHashTable *orphans) {
  struct trace *trace = examination->trace;
  uint64_t least_ns = trace_status(trace) == TRACE_EXITED ? 0 : trace_header(trace)->stall_ns;
  if (trace_age(trace, waiter->since_ns) < least_ns || !still_waits(trace, waiter))
    return;
  struct finding finding = {
      .kind = FINDING_LOST_WAKEUP, .site = await_or_definition(waiter->site), .count = 1};
  uint64_t ended_ns = describe_child(examination->live, waiter, &finding);
  if (!ended_ns)
    ended_ns = first_seen(examination, waiter, orphans);
  finding.total_ns = finding.max_ns = trace_age(trace, MAX(ended_ns, waiter->since_ns));
  if (finding.max_ns < least_ns)
    return;
  push_live_stack(examination, waiter);
  submit(examination, &(struct submission){.finding = finding,
                                           .moment = {.tid = waiter->tid,
                                                      .id = waiter->id,
                                                      .ended_ns = trace_now(trace),
                                                      .ns = finding.max_ns}});
}

void find_lost_wakeups(struct examination *examination) {
  const struct live *live = examined_live(examination);
  GHashTable *orphans = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  for (uint32_t i = 0; i < live->count; i++) {
    const struct live_coroutine *waiter = &live->coroutines[i];
    if (waiter->state == COINSTR_STATE_SUSPENDED && !waiter->is_torn && !waiter->is_inherited &&
        (waiter->awaits_gone || last_finished(waiter)))
      judge(examination, waiter, orphans);
  }
  g_hash_table_unref(examination->observations->orphans);
  examination->observations->orphans = orphans;
}
