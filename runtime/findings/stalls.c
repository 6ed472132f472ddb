#include "findings/stalls.h"

#include "findings/findings.h"
#include "findings/usage.h"
#include "process/clock.h"
#include "process/process.h"
#include "storage/history.h"

enum {
  EPOCHS_PER_THRESHOLD = 8,
  MIN_PERIOD_NS = 20000,
  MAX_PERIOD_NS = 1 << (COINSTR_EVENT_TIME_BITS - 1),
  DRIFT_PERIOD_NS = 10000000,
};

static uint64_t least(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

void coinstr_watch_thread(struct lane *lane) {
  const struct options *options = &coinstr_process.options;
  lane->long_slice_ns = least(options->stall, options->blocked);
  uint64_t period = least(lane->long_slice_ns / EPOCHS_PER_THRESHOLD, MAX_PERIOD_NS);
  lane->period_ns = period > MIN_PERIOD_NS ? period : MIN_PERIOD_NS;
  uint64_t now = coinstr_clock_now(&lane->clock);
  lane->epoch_ns = lane->shared.now_ns = now > lane->shared.now_ns ? now : lane->shared.now_ns;
  lane->deadline_ns = 0;
  // Counts that no thread can have, so that every figure is read afresh.
  lane->shared.usage = (struct coinstr_thread_usage){.voluntary_switches = UINT64_MAX};
  coinstr_update_usage(lane);
  coinstr_begin_chain(lane);
}

static struct burden *burden_of(struct lane *lane, const coroutine_record *coroutine) {
  for (unsigned i = 0; i < LANE_BURDENS; i++)
    if (lane->burdens[i].id == coroutine->id && lane->burdens[i].mark_ns == coroutine->mark_ns)
      return &lane->burdens[i];
  // The first is kept for the outermost slice, which may outlast any number of nested ones.
  unsigned slot =
      coroutine == lane->chain.outermost ? 0 : 1 + lane->burdens_made++ % (LANE_BURDENS - 1);
  lane->burdens[slot] = (struct burden){.id = coroutine->id, .mark_ns = coroutine->mark_ns};
  return &lane->burdens[slot];
}

static void shorten_chain(struct lane *lane, uint64_t ns) {
  bool is_reported = lane->long_chain_start_ns == lane->chain.start_ns;
  lane->chain.start_ns = least(lane->chain.start_ns + ns, lane->shared.now_ns);
  if (is_reported)
    lane->long_chain_start_ns = lane->chain.start_ns;
}

static void judge_await_suspend(struct lane *lane, uint32_t site, uint64_t busy_ns,
                                uint64_t slept_ns) {
  struct occurrence occurrence = {.site = site};
  // After an inline resume, the last to suspend is some other coroutine.
  if (lane->shared.suspending_site == site) {
    occurrence.id = lane->shared.last_suspended_id;
    occurrence.coroutine = lane->last.record;
  }
  if (busy_ns >= coinstr_process.options.stall) {
    occurrence.kind = COINSTR_FINDING_SLOW_AWAIT_SUSPEND;
    occurrence.ns = busy_ns;
    coinstr_raise(lane, &occurrence);
    shorten_chain(lane, busy_ns);
  }
  if (slept_ns >= coinstr_process.options.blocked) {
    occurrence.kind = COINSTR_FINDING_BLOCKED_AWAIT_SUSPEND;
    occurrence.ns = slept_ns;
    coinstr_raise(lane, &occurrence);
  }
}

static void charge(struct lane *lane, struct tenant tenant, uint64_t gap_ns,
                   struct absence absence) {
  uint64_t queued_ns = least(absence.queued_ns, gap_ns);
  uint64_t slept_ns = least(absence.slept_ns, gap_ns - queued_ns);
  shorten_chain(lane, absence.queued_ns);
  if (tenant.suspending_site)
    judge_await_suspend(lane, tenant.suspending_site, gap_ns - queued_ns, slept_ns);
  if (tenant.running) {
    struct burden *burden = burden_of(lane, tenant.running);
    burden->excused_ns += tenant.suspending_site ? gap_ns : queued_ns;
    burden->slept_ns += tenant.suspending_site ? 0 : slept_ns;
  } else if (!tenant.suspending_site && gap_ns - queued_ns > lane->period_ns / 2) {
    coinstr_begin_chain(lane); // The thread was back in its loop.
  }
}

static struct absence begin_epoch(struct lane *lane) {
  uint64_t now = lane->shared.now_ns;
  struct absence absence = coinstr_update_usage(lane);
  coinstr_write_epoch(lane);
  coinstr_name_thread(lane);
  struct coinstr_trace_header *header = coinstr_header();
  if (now > PEEK(header->recent_ns) + DRIFT_PERIOD_NS)
    coinstr_note_drift(header);
  return absence;
}

// Returns the gap. A lane's time never goes back, even if the thread moves between CPUs.
static uint64_t set_time(struct lane *lane, uint64_t now_ns) {
  uint64_t gap_ns = now_ns > lane->shared.now_ns ? now_ns - lane->shared.now_ns : 0;
  lane->shared.now_ns += gap_ns;
  return gap_ns;
}

static bool has_epoch_ended(const struct lane *lane) {
  return lane->shared.now_ns - lane->epoch_ns >= lane->period_ns;
}

bool coinstr_advance(struct lane *lane, uint64_t now_ns, struct tenant tenant) {
  uint64_t gap_ns = set_time(lane, now_ns);
  bool has_ended = has_epoch_ended(lane);
  if (has_ended)
    charge(lane, tenant, gap_ns, begin_epoch(lane));
  lane->deadline_ns = lane->epoch_ns + lane->period_ns;
  return has_ended;
}

void coinstr_advance_excused(struct lane *lane, uint64_t now_ns) {
  uint64_t gap_ns = set_time(lane, now_ns);
  if (!has_epoch_ended(lane))
    return;
  begin_epoch(lane);
  lane->deadline_ns = lane->epoch_ns + lane->period_ns;
  shorten_chain(lane, gap_ns);
  if (coinstr_current(lane))
    burden_of(lane, coinstr_current(lane))->excused_ns += gap_ns;
}

void coinstr_judge_slice(struct lane *lane, const coroutine_record *coroutine, uint32_t site) {
  struct burden *burden = burden_of(lane, coroutine);
  uint64_t ran_ns = coinstr_run_so_far(lane, coroutine);
  uint64_t busy_ns = ran_ns - least(burden->excused_ns, ran_ns);
  struct occurrence occurrence = {.site = site,
                                  .other_site = coinstr_site_of(coroutine),
                                  .id = coroutine->id,
                                  .coroutine = coroutine};
  if (busy_ns >= coinstr_process.options.stall) {
    shorten_chain(lane, busy_ns - least(burden->stall.ns, busy_ns));
    occurrence.kind = COINSTR_FINDING_LONG_SLICE;
    occurrence.ns = busy_ns;
    coinstr_raise_ongoing(lane, &burden->stall, &occurrence);
  }
  if (burden->slept_ns >= coinstr_process.options.blocked) {
    occurrence.kind = COINSTR_FINDING_BLOCKED_SLICE;
    occurrence.ns = burden->slept_ns;
    coinstr_raise_ongoing(lane, &burden->blocking, &occurrence);
  }
}

// A slice may never end, and only the runtime knows how much of it was excused. The time up to
// this probe was the current slice's, or that of the one in which it has just begun.
static void judge_open_slices(struct lane *lane) {
  const coroutine_record *coroutine = coinstr_current(lane);
  if (coroutine && coinstr_run_so_far(lane, coroutine) == 0)
    coroutine = coinstr_outer_of(coroutine);
  if (coinstr_runs_on(coroutine, lane) &&
      coinstr_run_so_far(lane, coroutine) >= lane->long_slice_ns)
    coinstr_judge_slice(lane, coroutine, 0);
}

void coinstr_judge_chain(struct lane *lane) {
  judge_open_slices(lane);
  struct chain *chain = &lane->chain;
  const coroutine_record *outermost = coinstr_current(lane) ? chain->outermost : NULL;
  // Slices that are still open will be judged when they end.
  uint64_t open_ns = outermost ? coinstr_run_so_far(lane, outermost) : 0;
  uint64_t ns = lane->shared.now_ns - chain->start_ns;
  ns -= least(open_ns, ns);
  // Early members may only have led up to the loop.
  if (ns < coinstr_process.options.stall / 2)
    chain->oldest_born_ns = UINT64_MAX;
  if (ns < coinstr_process.options.stall)
    return;
  struct occurrence occurrence = {.kind = COINSTR_FINDING_LONG_CHAIN, .ns = ns};
  if (chain->oldest_born_ns != UINT64_MAX) {
    occurrence.site = chain->oldest_site;
    occurrence.id = chain->oldest_id;
    occurrence.coroutine = chain->oldest;
  } else if (outermost) {
    occurrence.site = coinstr_site_of(outermost);
    occurrence.id = outermost->id;
    occurrence.coroutine = outermost;
  } else {
    return;
  }
  if (lane->long_chain_start_ns != chain->start_ns)
    lane->long_chain.ns = 0;
  lane->long_chain_start_ns = chain->start_ns;
  coinstr_raise_ongoing(lane, &lane->long_chain, &occurrence);
}
