#include "watch/patrol.h"

#include "trace_clock.h"

enum {
  SHARE = 80,                    // It spends one part in so many of the time.
  FIRST_ALLOWANCE_NS = 15000000, // For opening binaries.
  MAX_SAVINGS_NS = 5000000,
  MAX_REST_NS = 400000000,
  IDLE_REST_NS = 3000000,
  REVIEW_PERIOD_NS = 250000000,
};

static uint64_t now_ns(void) {
  return coinstr_system_ns(CLOCK_MONOTONIC);
}

static uint64_t cpu_ns(void) {
  return coinstr_system_ns(CLOCK_THREAD_CPUTIME_ID);
}

bool pace_begin(struct pace *pace, uint64_t least_ns, unsigned factor) {
  if (now_ns() - pace->ended_ns < MAX(least_ns, pace->cost_ns * factor))
    return false;
  pace->started_cpu_ns = cpu_ns();
  return true;
}

void pace_end(struct pace *pace) {
  pace->cost_ns = cpu_ns() - pace->started_cpu_ns;
  pace->ended_ns = now_ns();
}

void patrol_start(struct patrol *patrol) {
  patrol->watchers = g_ptr_array_new_with_free_func((GDestroyNotify)watcher_free);
  patrol->printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  patrol->allowance_ns = FIRST_ALLOWANCE_NS;
  patrol->last_ns = now_ns();
  patrol->last_cpu_ns = cpu_ns();
}

void patrol_clear(struct patrol *patrol) {
  g_clear_pointer(&patrol->watchers, g_ptr_array_unref);
  g_clear_pointer(&patrol->printed, g_hash_table_unref);
}

static void review(struct patrol *patrol) {
  g_autoptr(Findings) findings = findings_new(FINDINGS_FULL);
  findings_set_filter(findings, patrol->filter, patrol->filter_data);
  for (unsigned i = 0; i < patrol->watchers->len; i++)
    if (!watcher_ended_for_ns(patrol->watchers->pdata[i]))
      watcher_add_findings(patrol->watchers->pdata[i], findings);
  const GPtrArray *list = findings_list(findings);
  for (unsigned i = 0; i < list->len; i++) {
    const struct finding *finding = list->pdata[i];
    if ((!patrol->only_ongoing_stalls || (finding->kind == FINDING_STALL && finding->is_ongoing)) &&
        g_hash_table_add(patrol->printed, finding_identity(finding)))
      print_finding(finding, patrol->style);
  }
  fflush(patrol->style.out);
}

// Nothing announces a lost wakeup, so a review is also due now and then. Its cost grows with the
// number of live coroutines.
static bool begin_review(struct patrol *patrol) {
  if (patrol->only_ongoing_stalls)
    return (patrol->news & NEWS_OF_ONGOING_STALL) && pace_begin(&patrol->reviews, 0, 4);
  return patrol->news ? pace_begin(&patrol->reviews, 0, 4)
                      : pace_begin(&patrol->reviews, REVIEW_PERIOD_NS, 400);
}

static uint64_t earn_rest(struct patrol *patrol, uint64_t period_ns) {
  uint64_t now = now_ns(), cpu = cpu_ns();
  int64_t limit_ns = MAX(patrol->allowance_ns, MAX_SAVINGS_NS);
  patrol->allowance_ns +=
      (int64_t)((now - patrol->last_ns) / SHARE) - (int64_t)(cpu - patrol->last_cpu_ns);
  patrol->allowance_ns = CLAMP(patrol->allowance_ns, -MAX_REST_NS / SHARE, limit_ns);
  patrol->last_ns = now;
  patrol->last_cpu_ns = cpu;
  return MAX(period_ns, (uint64_t)MAX(-patrol->allowance_ns, 0) * SHARE);
}

uint64_t patrol_round(struct patrol *patrol) {
  uint64_t period_ns = patrol->watchers->len ? UINT64_MAX : IDLE_REST_NS;
  for (unsigned i = 0; i < patrol->watchers->len; i++) {
    patrol->news |= watcher_look(patrol->watchers->pdata[i]);
    period_ns = MIN(period_ns, watcher_period_ns(patrol->watchers->pdata[i]));
  }
  if (begin_review(patrol)) {
    patrol->news = 0;
    review(patrol);
    pace_end(&patrol->reviews);
    patrol->last_cpu_ns += patrol->reviews.cost_ns; // Reviews have their own pace.
  }
  return earn_rest(patrol, period_ns);
}
