// Findings that the runtime stored, and slices that it could not judge since they have not ended.
#include "model/findings_sources.h"
#include "support/text.h"
#include "support/units.h"

static const struct {
  enum finding_kind kind;
  enum finding_cause cause;
} meanings[] = {
    [COINSTR_FINDING_LONG_SLICE] = {FINDING_STALL, CAUSE_SLICE},
    [COINSTR_FINDING_SLOW_AWAIT_SUSPEND] = {FINDING_STALL, CAUSE_AWAIT_SUSPEND},
    [COINSTR_FINDING_LONG_CHAIN] = {FINDING_STALL, CAUSE_CHAIN},
    [COINSTR_FINDING_BLOCKED_SLICE] = {FINDING_BLOCKING_CALL, CAUSE_SLICE},
    [COINSTR_FINDING_BLOCKED_AWAIT_SUSPEND] = {FINDING_BLOCKING_CALL, CAUSE_AWAIT_SUSPEND},
    [COINSTR_FINDING_RESUMED_RUNNING] = {FINDING_DOUBLE_RESUME, CAUSE_RESUMED_RUNNING},
    [COINSTR_FINDING_RESUMED_FINISHED] = {FINDING_DOUBLE_RESUME, CAUSE_RESUMED_FINISHED},
    [COINSTR_FINDING_RESUMED_DEAD] = {FINDING_RESUME_AFTER_DESTROY, CAUSE_RESUMED_DEAD},
    [COINSTR_FINDING_DESTROYED_DEAD] = {FINDING_RESUME_AFTER_DESTROY, CAUSE_DESTROYED_DEAD},
    [COINSTR_FINDING_LOCK_HELD] = {FINDING_LOCK_ACROSS_AWAIT, CAUSE_LOCK},
};

// A slice is known by the await after which it began, since the slow code follows that line.
static void place_slice(struct finding *finding, const struct site *began,
                        const struct site *ended) {
  finding->cause = ended ? CAUSE_SLICE : CAUSE_OPEN_SLICE;
  finding->is_ongoing = !ended;
  finding->site = await_or_definition(is_await(began) || !ended ? began : ended);
  finding->places[0] = is_await(began) ? began : NULL;
  finding->places[1] = ended && is_await(ended) ? ended : NULL;
}

// Gives the site of the async stack's innermost frame.
static const struct site *place_record(struct trace *trace, struct finding *finding,
                                       const struct coinstr_finding_record *record) {
  const struct site *site = trace_site(trace, record->site);
  if (finding->cause == CAUSE_SLICE) {
    const struct site *began = trace_site(trace, record->other_site);
    place_slice(finding, began, record->site ? site : NULL);
    return began;
  }
  finding->site = await_or_definition(site);
  finding->places[0] = known_site(trace, record->call_site);
  finding->places[1] = known_site(trace, record->other_site);
  if (finding->cause == CAUSE_RESUMED_FINISHED)
    finding->places[1] = known_site(trace, record->site);
  return site;
}

static void push_recorded_stack(struct examination *examination, const struct finding *finding,
                                const struct site *innermost,
                                const struct coinstr_finding_record *record) {
  enum coinstr_state state = COINSTR_STATE_SUSPENDED;
  if (finding->cause <= CAUSE_OPEN_SLICE || finding->cause == CAUSE_RESUMED_RUNNING)
    state = COINSTR_STATE_RUNNING;
  else if (innermost->kind == COINSTR_SITE_FINAL)
    state = COINSTR_STATE_FINISHED;
  push_frame(examination, innermost, state, false);
  for (unsigned i = 0; i < COINSTR_FINDING_STACK_DEPTH && record->parents[i]; i++) {
    uint32_t position = record->parents[i];
    if (position_state(position) == COINSTR_STATE_FINISHED)
      break;
    push_frame(examination, trace_site(examination->trace, position_site(position)),
               position_state(position), !(position & COINSTR_POSITION_AWAITS_CHILD));
    g_array_index(examination->stack, struct stack_frame, i + 1).is_recorded = true;
  }
}

// A stall that mostly computed is not the fault of a call that it happened to make.
static void set_call(struct finding *finding, const struct blocking_call *call) {
  if (call && (finding->kind == FINDING_BLOCKING_CALL || call->seen_ns >= finding->max_ns / 4))
    finding->call = *call;
}

static uint64_t *duration_in(struct gap *gap, enum finding_kind kind) {
  return kind == FINDING_STALL ? &gap->busy_ns : &gap->slept_ns;
}

// The record of an open slice goes up to its last probe, and its thread's gap is the rest.
static void absorb_gap(struct submission *submission, GHashTable *gaps) {
  struct finding *finding = &submission->finding;
  struct gap *gap = g_hash_table_lookup(gaps, GUINT_TO_POINTER(submission->moment.tid));
  if (!gap || gap->is_suspending || gap->id != submission->moment.id)
    return;
  uint64_t *ns = duration_in(gap, finding->kind);
  finding->total_ns += *ns;
  finding->max_ns += *ns;
  submission->moment.ns += *ns;
  submission->moment.ended_ns += *ns;
  *ns = 0;
  if (gap->call.name)
    set_call(finding, &gap->call);
}

static const char *name_thread(struct trace *trace, uint32_t tid) {
  const char *name = trace_thread_name(trace, tid);
  return text_intern(*name ? name : format_number(tid).text);
}

static void submit_record(struct examination *examination, uint32_t index, GHashTable *gaps) {
  struct trace *trace = examination->trace;
  struct coinstr_finding_record record;
  if (!trace_copy(trace, COINSTR_POOL_FINDINGS, index, &record) || !record.count ||
      record.kind >= G_N_ELEMENTS(meanings))
    return;
  const struct coinstr_thread_record *thread =
      trace_record(trace, COINSTR_POOL_THREADS, record.thread);
  struct submission submission = {.finding = {.kind = meanings[record.kind].kind,
                                              .cause = meanings[record.kind].cause,
                                              .count = record.count,
                                              .total_ns = record.total_ns,
                                              .max_ns = record.max_ns},
                                  .moment = {.tid = thread ? thread->tid : 0,
                                             .id = record.id,
                                             .ended_ns = record.ended_ns,
                                             .ns = record.max_ns}};
  struct finding *finding = &submission.finding;
  const struct site *innermost = place_record(trace, finding, &record);
  if (!innermost->kind && trace_status(trace) == TRACE_RUNNING)
    return; // Its function was first seen since the last refresh.
  push_recorded_stack(examination, finding, innermost, &record);
  set_call(finding, g_hash_table_lookup(examination->observations->calls, GUINT_TO_POINTER(index)));
  if (finding->cause == CAUSE_OPEN_SLICE)
    absorb_gap(&submission, gaps);
  if (finding->cause == CAUSE_CHAIN && trace_status(trace) != TRACE_EXITED)
    finding->is_ongoing = trace_age(trace, record.ended_ns) < trace_header(trace)->stall_ns / 2;
  if (record.unlocked_by_tid)
    finding->unlocked_on = name_thread(trace, record.unlocked_by_tid);
  submit(examination, &submission);
}

static void submit_gap(struct examination *examination, struct gap *gap, enum finding_kind kind,
                       uint64_t threshold_ns) {
  uint64_t ns = *duration_in(gap, kind);
  const struct site *site = known_site(examination->trace, gap->site);
  if (!ns || ns < threshold_ns || !site)
    return;
  struct submission submission = {
      .finding = {.kind = kind,
                  .cause = CAUSE_OPEN_AWAIT_SUSPEND,
                  .site = await_or_definition(site),
                  .count = 1,
                  .total_ns = ns,
                  .max_ns = ns,
                  .is_ongoing = true},
      .moment = {.tid = gap->tid, .id = gap->id, .ended_ns = gap->since_ns + ns, .ns = ns}};
  if (!gap->is_suspending)
    place_slice(&submission.finding, site, NULL);
  set_call(&submission.finding, &gap->call);
  const struct live_coroutine *coroutine = live_find(examined_live(examination), gap->id);
  if (coroutine && coroutine->site == site)
    push_live_stack(examination, coroutine);
  else
    push_frame(examination, site,
               gap->is_suspending ? COINSTR_STATE_SUSPENDED : COINSTR_STATE_RUNNING, false);
  submit(examination, &submission);
}

void find_recorded(struct examination *examination) {
  const GArray *seen = examination->observations->gaps;
  g_autofree struct gap *gaps = g_memdup2(seen->data, seen->len * sizeof *gaps);
  g_autoptr(GHashTable) by_tid = g_hash_table_new(NULL, NULL);
  for (unsigned i = 0; i < seen->len; i++)
    g_hash_table_insert(by_tid, GUINT_TO_POINTER(gaps[i].tid), &gaps[i]);
  for (uint32_t i = 1; i <= trace_count(examination->trace, COINSTR_POOL_FINDINGS); i++)
    submit_record(examination, i, by_tid);
  const struct coinstr_trace_header *header = trace_header(examination->trace);
  for (unsigned i = 0; i < seen->len; i++) {
    submit_gap(examination, &gaps[i], FINDING_STALL, header->stall_ns);
    submit_gap(examination, &gaps[i], FINDING_BLOCKING_CALL, header->blocked_ns);
  }
}
