// The probes beside guards. Counting does not enter the thread's state, so it works in a signal
// handler that interrupted any other probe. Only what takes the lock or writes an event enters it.
#include "base/lock.h"
#include "core/clock.h"
#include "core/events.h"
#include "frontends/guards/guard_hits.h"
#include "frontends/guards/guard_records.h"
#include "process/fork.h"
#include "process/threads.h"
#include "store/sites.h"

// Hits that came before there was a trace to count them in.
static uint64_t early_hits;

HOT uint64_t key_here(const struct thread_state *thread, uint32_t guard) {
  const coroutine_record *running = coinstr_current(thread);
  return coinstr_hit_key(guard, running ? running->entry : 0);
}

// Functions in .preinit_array run before libc has an environment to read options from.
static bool is_too_early(void) {
  return !environ && !coinstr_shared->loaded_ns;
}

// The program's own fork handlers may run while ours hold the lock.
static struct thread_state *enter_unless_forking(void) {
  return coinstr_is_forking() ? NULL : coinstr_enter();
}

// `code` may be NULL.
static void prepare(struct coinstr_code_descriptor *code) {
  struct thread_state *thread = coinstr_this_thread;
  bool is_new_code = code && !ACQUIRE(code->first_guard);
  if ((!is_new_code && !coinstr_hits_are_crowded(coinstr_hits_of(thread))) ||
      !(thread = enter_unless_forking()))
    return;
  if (is_new_code) {
    coinstr_lock();
    coinstr_register_code(code);
    coinstr_unlock();
  }
  if (coinstr_hits_are_crowded(coinstr_hits_of(thread)))
    coinstr_grow_hits(coinstr_hits_of(thread));
  coinstr_leave(thread);
}

static __attribute__((cold, noinline)) void hit_slowly(struct coinstr_code_descriptor *code,
                                                       uint32_t spot) {
  if (is_too_early()) {
    early_hits++;
    return;
  }
  prepare(code);
  struct thread_state *thread = coinstr_this_thread;
  uint32_t first = ACQUIRE(code->first_guard);
  if (first)
    coinstr_note_use(code, spot);
  if (!first || !coinstr_count_hit(coinstr_hits_of(thread), key_here(thread, first + spot)))
    coinstr_count_loss(COINSTR_LOST_GUARD_HITS, 1);
}

HOT void hit(struct coinstr_code_descriptor *code, uint32_t spot) {
  struct thread_state *thread = coinstr_this_thread;
  uint32_t first = PEEK(code->first_guard);
  if (LIKELY(first) &&
      LIKELY(coinstr_count_known_hit(coinstr_hits_of(thread), key_here(thread, first + spot))))
    return;
  if (PEEK(coinstr_shared->state) != PROCESS_UNTRACED)
    hit_slowly(code, spot);
}

void COINSTR_PROBE(hit)(struct coinstr_code_descriptor *code, uint32_t spot) {
  hit(code, spot);
}

static NOINLINE void hit_with_event(struct coinstr_code_descriptor *code, uint32_t spot) {
  hit(code, spot);
  uint32_t first = PEEK(code->first_guard);
  if (!coinstr_current(coinstr_this_thread) || !first)
    return;
  struct thread_state *thread = enter_unless_forking();
  if (!thread) {
    coinstr_count_loss(COINSTR_LOST_PROBES, 1);
    return;
  }
  coinstr_make_room(thread);
  coinstr_read_clock(thread, false);
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event(&events, COINSTR_EVENT_ENTER, 0);
  coinstr_put_operand(&events, first + spot, sizeof first);
  coinstr_publish_events(thread, &events);
  coinstr_leave(thread);
}

void COINSTR_PROBE(hit_entry)(struct coinstr_code_descriptor *code, uint32_t spot) {
  if (UNLIKELY(coinstr_shared->options.function_events))
    hit_with_event(code, spot);
  else
    hit(code, spot);
}

void COINSTR_PROBE(hit_await)(coroutine_record *coroutine, uint32_t ordinal) {
  if (!coroutine->entry) // It is not traced.
    return;
  uint64_t key = coinstr_hit_key(COINSTR_HIT_SUSPENSIONS, coroutine->entry + ordinal);
  if (LIKELY(coinstr_count_known_hit(coinstr_hits_of(coinstr_this_thread), key)))
    return;
  prepare(NULL);
  if (!coinstr_count_hit(coinstr_hits_of(coinstr_this_thread), key))
    coinstr_count_loss(COINSTR_LOST_GUARD_HITS, 1);
}

void COINSTR_PROBE(load_guards)(struct coinstr_code_descriptor *code,
                                struct coinstr_code_descriptor *code_end,
                                const struct coinstr_descriptor *const *coroutines,
                                const struct coinstr_descriptor *const *end) {
  struct thread_state *thread = enter_unless_forking();
  if (!thread)
    return;
  coinstr_lock();
  for (; code < code_end; code++)
    coinstr_register_code(code);
  for (; coroutines < end; coroutines++)
    coinstr_find_sites(*coroutines);
  coinstr_count_loss(COINSTR_LOST_GUARD_HITS, early_hits);
  early_hits = 0;
  coinstr_unlock();
  coinstr_leave(thread);
}
