// The probes beside guards. Counting does not enter the lane, so it works in a signal handler that
// interrupted any other probe. Only what takes the process lock or writes an event enters it.
#include "guards/guard_hits.h"
#include "guards/guard_records.h"
#include "probes/visit.h"
#include "process/process.h"
#include "storage/history.h"
#include "storage/sites.h"

// Hits that came before there was a trace to count them in.
static uint64_t early_hits;

HOT uint32_t running_entry(const struct lane *lane) {
  const coroutine_record *running = coinstr_current(lane);
  return running ? running->entry : 0;
}

// Functions in .preinit_array run before libc has an environment to read options from.
static bool is_too_early(void) {
  return !environ && !coinstr_process.loaded_ns;
}

// The program's own fork handlers may run while ours hold the process lock.
static bool is_forking(void) {
  uint32_t tid = PEEK(coinstr_process.forking.tid);
  return tid && tid == (coinstr_own_lane ? coinstr_own_lane->shared.tid : syscall(SYS_gettid));
}

// The runtime's own time is nobody's fault, which the end of the visit sees to.
static bool begin_timed_visit(struct visit *visit) {
  if (is_forking() || !coinstr_begin_visit(visit, coinstr_enter()))
    return false;
  coinstr_take_time(visit);
  return true;
}

// `code` may be NULL.
static void prepare(struct coinstr_code_descriptor *code) {
  const struct lane *lane = coinstr_own_lane;
  bool is_new_code = code && !ACQUIRE(code->first_guard);
  struct visit visit;
  if ((lane && !is_new_code && !coinstr_hits_are_crowded(&lane->hits)) ||
      !begin_timed_visit(&visit))
    return;
  if (is_new_code) {
    coinstr_lock_process();
    coinstr_register_code(code);
    coinstr_unlock_process();
  }
  if (coinstr_hits_are_crowded(&visit.lane->hits))
    coinstr_grow_hits(&visit.lane->hits);
  coinstr_end_visit(&visit);
}

static COLD void hit_slowly(struct coinstr_code_descriptor *code, uint32_t spot) {
  if (is_too_early()) {
    early_hits++;
    return;
  }
  prepare(code);
  struct lane *lane = coinstr_own_lane;
  uint32_t first = ACQUIRE(code->first_guard);
  if (first)
    coinstr_note_use(code, spot);
  if (!first || !lane ||
      !coinstr_count_hit(&lane->hits, coinstr_hit_key(first + spot, running_entry(lane))))
    coinstr_count_loss(COINSTR_LOST_GUARD_HITS, 1);
}

HOT void hit(struct coinstr_code_descriptor *code, uint32_t spot) {
  const struct lane *lane = coinstr_own_lane;
  uint32_t first = PEEK(code->first_guard);
  if (LIKELY(lane && first) &&
      LIKELY(
          coinstr_count_known_hit(&lane->hits, coinstr_hit_key(first + spot, running_entry(lane)))))
    return;
  if (PEEK(coinstr_process.state) != PROCESS_UNTRACED)
    hit_slowly(code, spot);
}

void COINSTR_PROBE(hit)(struct coinstr_code_descriptor *code, uint32_t spot) {
  hit(code, spot);
}

static __attribute__((noinline)) void hit_with_event(struct coinstr_code_descriptor *code,
                                                     uint32_t spot) {
  hit(code, spot);
  uint32_t first = PEEK(code->first_guard);
  if (!coinstr_own_lane || !coinstr_current(coinstr_own_lane) || !first)
    return;
  struct visit visit;
  if (!begin_timed_visit(&visit)) {
    coinstr_count_loss(COINSTR_LOST_PROBES, 1);
    return;
  }
  coinstr_prepare_history(visit.lane, 0, 0);
  coinstr_write_event(visit.lane, COINSTR_EVENT_ENTER, 0, first + spot, 4, COUNTED);
  coinstr_end_visit(&visit);
}

void COINSTR_PROBE(hit_entry)(struct coinstr_code_descriptor *code, uint32_t spot) {
  if (UNLIKELY(coinstr_process.options.function_events))
    hit_with_event(code, spot);
  else
    hit(code, spot);
}

void COINSTR_PROBE(hit_await)(coroutine_record *coroutine, uint32_t ordinal) {
  if (!coroutine)
    return;
  uint64_t key = coinstr_hit_key(COINSTR_HIT_SUSPENSIONS, coroutine->entry + ordinal);
  if (LIKELY(coinstr_own_lane && coinstr_count_known_hit(&coinstr_own_lane->hits, key)))
    return;
  prepare(NULL);
  if (!coinstr_own_lane || !coinstr_count_hit(&coinstr_own_lane->hits, key))
    coinstr_count_loss(COINSTR_LOST_GUARD_HITS, 1);
}

void COINSTR_PROBE(load_guards)(struct coinstr_code_descriptor *code,
                                struct coinstr_code_descriptor *code_end,
                                const struct coinstr_descriptor *const *coroutines,
                                const struct coinstr_descriptor *const *end) {
  struct visit visit;
  if (!begin_timed_visit(&visit))
    return;
  coinstr_lock_process();
  for (; code < code_end; code++)
    coinstr_register_code(code);
  for (; coroutines < end; coroutines++)
    coinstr_find_sites(*coroutines);
  coinstr_count_loss(COINSTR_LOST_GUARD_HITS, early_hits);
  early_hits = 0;
  coinstr_unlock_process();
  coinstr_end_visit(&visit);
}
