#include "probes/lifecycle.h"

#include "findings/findings.h"
#include "process/process.h"

enum { ID_BATCH = 256, MAX_ABANDONED = 1 << 20 };

coroutine_record *coinstr_visit_create(struct visit *visit, struct birth birth) {
  struct lane *lane = visit->lane;
  if (!birth.entry || !coinstr_refill(&lane->free_coroutines, COINSTR_POOL_COROUTINES)) {
    coinstr_count_loss(COINSTR_LOST_COROUTINES, 1);
    return NULL;
  }
  if (lane->next_id == lane->id_limit) {
    lane->next_id = ADD(coinstr_process.ids_taken, ID_BATCH) + 1;
    lane->id_limit = lane->next_id + ID_BATCH;
  }
  struct coinstr_totals_record *function = coinstr_borrow_totals(lane, birth.entry);
  coinstr_excuse_visit(visit);
  coinstr_prepare_history(lane, lane->next_id, 0);
  coroutine_record *coroutine = coinstr_create(lane, birth, function);
  coinstr_return_totals(lane, function);
  return coroutine;
}

// Another thread's clock may be a little ahead, and what follows its change must come later.
static void catch_up_with(struct lane *lane, const coroutine_record *coroutine) {
  if (coroutine->tid != lane->shared.tid && lane->shared.now_ns <= coroutine->since_ns)
    coinstr_advance_excused(lane, coroutine->since_ns + 1);
}

static void raise_double_resume(struct lane *lane, const coroutine_record *coroutine) {
  bool is_called = lane->handoff.frame == coroutine->frame_address;
  // The call's own probe has raised it for one that never suspended.
  if (is_called && coroutine == coinstr_current(lane) &&
      coinstr_site_of(coroutine) == coroutine->entry)
    return;
  uint64_t first_call = PEEK(coroutine->call_site); // Its thread may be changing it.
  coinstr_raise(lane, &(struct occurrence){
                          .kind = COINSTR_FINDING_RESUMED_RUNNING,
                          .site = coinstr_site_of(coroutine),
                          .other_site = first_call <= COINSTR_SITE_MASK ? (uint32_t)first_call : 0,
                          .call_site = is_called ? lane->handoff.call_site : 0,
                          .id = coroutine->id,
                          .coroutine = coroutine});
}

void coinstr_visit_resume(struct visit *visit, coroutine_record *coroutine) {
  struct lane *lane = visit->lane;
  if (coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING)
    raise_double_resume(lane, coroutine);
  if (coinstr_state_of(coroutine) != COINSTR_STATE_SUSPENDED)
    return;
  uint32_t site = coinstr_site_of(coroutine);
  bool hops = coroutine->tid != lane->shared.tid;
  if (hops)
    coinstr_count_route(lane, site, coroutine->tid);
  struct coinstr_totals_record *totals = coinstr_borrow_totals(lane, site);
  totals->hops += hops;
  coinstr_excuse_visit(visit);
  catch_up_with(lane, coroutine);
  coinstr_prepare_history(lane, coroutine->id, 0);
  coinstr_resume(lane, coroutine, totals);
  coinstr_return_totals(lane, totals);
}

static void pause_current(struct lane *lane, struct pause pause) {
  coroutine_record *coroutine = coinstr_current(lane);
  if (coinstr_run_so_far(lane, coroutine) >= lane->long_slice_ns)
    coinstr_judge_slice(lane, coroutine, pause.site);
  struct coinstr_totals_record *function = coinstr_borrow_totals(lane, coroutine->entry);
  coinstr_prepare_history(lane, 0, 0);
  coinstr_end_slice(lane, coroutine, pause, function);
  coinstr_return_totals(lane, function);
}

bool coinstr_visit_abandon(struct visit *visit, uint64_t id) {
  struct lane *lane = visit->lane;
  const coroutine_record *coroutine = coinstr_current(lane);
  unsigned depth = 0;
  for (; depth < MAX_ABANDONED && coinstr_runs_on(coroutine, lane) && coroutine->id != id; depth++)
    coroutine = coinstr_outer_of(coroutine);
  if (id ? !coinstr_runs_on(coroutine, lane) || coroutine->id != id : coroutine != NULL)
    return false;
  while (depth-- > 0)
    pause_current(lane, (struct pause){.site = coinstr_site_of(coinstr_current(lane))});
  return true;
}

// Makes a running coroutine the current one, after a jump or a stack switch that we did not see.
static void mend_stack(struct visit *visit, coroutine_record *coroutine) {
  struct lane *lane = visit->lane;
  coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
  if (coinstr_visit_abandon(visit, coroutine->id))
    return;
  coinstr_prepare_history(lane, coroutine->id, 0);
  coinstr_write_event(lane, COINSTR_EVENT_OPEN, coinstr_site_of(coroutine), coroutine->id, 4, 0);
  coinstr_begin_slice(lane, coroutine, coinstr_site_of(coroutine));
}

bool coinstr_visit_pause(struct visit *visit, coroutine_record *coroutine, struct pause pause) {
  if (coinstr_state_of(coroutine) != COINSTR_STATE_RUNNING)
    return false;
  if (coinstr_current(visit->lane) != coroutine)
    mend_stack(visit, coroutine);
  pause_current(visit->lane, pause);
  return true;
}

void coinstr_visit_decline(struct visit *visit, coroutine_record *coroutine) {
  struct lane *lane = visit->lane;
  enum coinstr_state state = coinstr_state_of(coroutine);
  if (state != COINSTR_STATE_SUSPENDED && state != COINSTR_STATE_FINISHED)
    return;
  uint32_t site = coinstr_site_of(coroutine);
  struct coinstr_totals_record *totals = coinstr_borrow_totals(lane, site);
  coinstr_prepare_history(lane, coroutine->id, 0);
  coinstr_decline(lane, coroutine, totals);
  coinstr_return_totals(lane, totals);
  if (state == COINSTR_STATE_FINISHED)
    return;
  // Only on the thread that ended the slice can it be taken back.
  if (coroutine->tid != lane->shared.tid) {
    coinstr_begin_slice(lane, coroutine, site);
    return;
  }
  totals = coinstr_borrow_totals(lane, coroutine->entry);
  coinstr_continue_slice(lane, coroutine, totals);
  coinstr_return_totals(lane, totals);
}

void coinstr_visit_destroy(struct visit *visit, coroutine_record *coroutine, uint32_t call_site) {
  struct lane *lane = visit->lane;
  catch_up_with(lane, coroutine);
  struct coinstr_totals_record *function = coinstr_borrow_totals(lane, coroutine->entry);
  coinstr_prepare_history(lane, coroutine->id, 0);
  coinstr_destroy(lane, coroutine, call_site, function);
  coinstr_return_totals(lane, function);
  coinstr_trim(&lane->free_coroutines, COINSTR_POOL_COROUTINES);
  coinstr_trim(&lane->free_labels, COINSTR_POOL_LABELS);
}
