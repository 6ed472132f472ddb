#include "watch/watch_loop.h"

#include "abi/trace_clock.h"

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

void watch_loop_start(struct watch_loop *loop) {
  loop->watchers = g_ptr_array_new_with_free_func((GDestroyNotify)watcher_free);
  loop->printed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  loop->allowance_ns = FIRST_ALLOWANCE_NS;
  loop->last_ns = now_ns();
  loop->last_cpu_ns = cpu_ns();
}

void watch_loop_clear(struct watch_loop *loop) {
  g_clear_pointer(&loop->watchers, g_ptr_array_unref);
  g_clear_pointer(&loop->printed, g_hash_table_unref);
}

static void review(struct watch_loop *loop) {
  g_autoptr(Findings) findings = findings_new(FINDINGS_FULL);
  findings_set_filter(findings, loop->filter, loop->filter_data);
  for (unsigned i = 0; i < loop->watchers->len; i++)
    if (!watcher_ended_for_ns(loop->watchers->pdata[i]))
      watcher_add_findings(loop->watchers->pdata[i], findings);
  const GPtrArray *list = findings_list(findings);
  for (unsigned i = 0; i < list->len; i++) {
    const struct finding *finding = list->pdata[i];
    if ((!loop->only_ongoing_stalls || (finding->kind == FINDING_STALL && finding->is_ongoing)) &&
        g_hash_table_add(loop->printed, finding_identity(finding)))
      print_finding(finding, loop->style);
  }
  fflush(loop->style.out);
}

// Nothing announces a lost wakeup, so a review is also due now and then. Its cost grows with the
// number of live coroutines.
static bool begin_review(struct watch_loop *loop) {
  if (loop->only_ongoing_stalls)
    return (loop->news & NEWS_OF_ONGOING_STALL) && pace_begin(&loop->reviews, 0, 4);
  return loop->news ? pace_begin(&loop->reviews, 0, 4)
                    : pace_begin(&loop->reviews, REVIEW_PERIOD_NS, 400);
}

static uint64_t earn_rest(struct watch_loop *loop, uint64_t period_ns) {
  uint64_t now = now_ns(), cpu = cpu_ns();
  int64_t limit_ns = MAX(loop->allowance_ns, MAX_SAVINGS_NS);
  loop->allowance_ns +=
      (int64_t)((now - loop->last_ns) / SHARE) - (int64_t)(cpu - loop->last_cpu_ns);
  loop->allowance_ns = CLAMP(loop->allowance_ns, -MAX_REST_NS / SHARE, limit_ns);
  loop->last_ns = now;
  loop->last_cpu_ns = cpu;
  return MAX(period_ns, (uint64_t)MAX(-loop->allowance_ns, 0) * SHARE);
}

uint64_t watch_loop_round(struct watch_loop *loop) {
  uint64_t period_ns = loop->watchers->len ? UINT64_MAX : IDLE_REST_NS;
  for (unsigned i = 0; i < loop->watchers->len; i++) {
    loop->news |= watcher_look(loop->watchers->pdata[i]);
    period_ns = MIN(period_ns, watcher_period_ns(loop->watchers->pdata[i]));
  }
  if (begin_review(loop)) {
    loop->news = 0;
    review(loop);
    pace_end(&loop->reviews);
    loop->last_cpu_ns += loop->reviews.cost_ns; // Reviews have their own pace.
  }
  return earn_rest(loop, period_ns);
}
