#include "core/ownership.h"

#include "base/shared.h"
#include "core/transitions.h"

enum { MAX_ABANDONED = 1 << 20 };

bool coinstr_cover_coroutine(struct thread_state *thread, const coroutine_record *coroutine) {
  bool is_covered = coinstr_is_set_up(thread) && coinstr_cover_function(thread, coroutine->entry) &&
                    coinstr_cover_site(thread, coroutine->site);
  if (!is_covered)
    coinstr_count_loss(COINSTR_LOST_PROBES, 1);
  return is_covered;
}

static bool give_up(struct thread_state *thread) {
  coinstr_read_clock(thread, false);
  return false;
}

// The version and the status, which one instruction can change together.
typedef uint64_t __attribute__((may_alias)) record_head;
_Static_assert(offsetof(coroutine_record, status) == sizeof(uint32_t), "the second half of it");

// Of two threads that take a coroutine over at once, this lets one win. The thread that suspended
// it pays for no such instruction: if it races too, whichever of them stored first finds the
// other's status when its slice ends. Acquire pairs with the release that ended the record's last
// change.
static bool claim(const struct thread_state *thread, coroutine_record *coroutine, uint64_t seen) {
  uint64_t mine = (uint64_t)thread->status[COINSTR_STATE_RUNNING] << 32 | (uint32_t)seen | 1;
  return __atomic_compare_exchange_n((record_head *)coroutine, &seen, mine, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

// Its thread may be changing the record, and the word may by now be a pointer.
static uint32_t resuming_call(const coroutine_record *coroutine) {
  uint32_t call_site = PEEK(coroutine->call_site);
  return call_site <= COINSTR_SITE_MASK ? call_site : 0;
}

SLOW_PATH bool coinstr_take_over_suspended(struct thread_state *thread,
                                           coroutine_record *coroutine) {
  uint64_t seen = ACQUIRE(*(record_head *)coroutine);
  enum coinstr_state state = (enum coinstr_state)(seen >> 32 & COINSTR_STATE_MASK);
  if (state == COINSTR_STATE_FREE || state == COINSTR_STATE_FINISHED ||
      !coinstr_cover_coroutine(thread, coroutine))
    return give_up(thread);
  uint32_t from_tid = coroutine->tid;
  // First, since it may take the lock, and readers wait for as long as the change is open.
  if (state == COINSTR_STATE_SUSPENDED && from_tid != thread->record.tid)
    coinstr_count_hop(thread, coroutine->site, from_tid);
  coinstr_read_clock_after(thread, coroutine->since_ns);
  if (state == COINSTR_STATE_RUNNING || !claim(thread, coroutine, seen)) {
    bool is_noted = thread->jump_frame == coroutine->frame_address;
    coinstr_on_second_resume(thread, coroutine, resuming_call(coroutine),
                             is_noted ? thread->jump_call_site & COINSTR_SITE_MASK : 0);
    return false;
  }
  coroutine->tid = thread->record.tid;
  return true;
}

SLOW_PATH bool coinstr_take_over_to_destroy(struct thread_state *thread,
                                            coroutine_record *coroutine) {
  enum coinstr_state state = coinstr_state_of(coroutine);
  if (state == COINSTR_STATE_FREE || state == COINSTR_STATE_RUNNING || !coinstr_is_set_up(thread))
    return give_up(thread);
  if (state == COINSTR_STATE_SUSPENDED && coinstr_cover_function(thread, coroutine->entry))
    thread->totals[coroutine->entry]->record.cancelled++;
  if (coroutine->status != thread->status[state])
    coinstr_read_clock_after(thread, coroutine->since_ns);
  return true;
}

bool coinstr_abandon_nested(struct thread_state *thread, uint64_t id) {
  const coroutine_record *coroutine = coinstr_current(thread);
  unsigned depth = 0;
  for (; depth < MAX_ABANDONED && coinstr_runs_on(coroutine, thread) && coroutine->id != id;
       depth++)
    coroutine = coinstr_outer_of(coroutine);
  if (id ? !coinstr_runs_on(coroutine, thread) || coroutine->id != id : coroutine != NULL)
    return false;
  while (depth-- > 0)
    coinstr_suspend_now(thread, coinstr_current(thread),
                        (struct suspension){.site = coinstr_current(thread)->site});
  return true;
}

SLOW_PATH bool coinstr_make_current(struct thread_state *thread, coroutine_record *coroutine) {
  // This thread resumed it, and so did another. An unseen stack switch can look the same.
  if (coinstr_current(thread) == coroutine) {
    thread->record.current_address = 0;
    if (!PEEK(coinstr_header()->lost[COINSTR_LOST_SWITCHES])) {
      coinstr_on_second_resume(thread, coroutine, 0, resuming_call(coroutine));
      return give_up(thread);
    }
  }
  coinstr_read_clock(thread, false);
  if (coinstr_state_of(coroutine) != COINSTR_STATE_RUNNING ||
      !coinstr_cover_coroutine(thread, coroutine))
    return false;
  coinstr_count_loss(COINSTR_LOST_SWITCHES, 1);
  if (coinstr_abandon_nested(thread, coroutine->id))
    return true;
  coinstr_make_room(thread);
  struct events events = coinstr_begin_events(thread);
  coinstr_put_event_of(&events, COINSTR_EVENT_OPEN, coroutine->site, coroutine->id);
  coinstr_begin_change(coroutine);
  coroutine->tid = thread->record.tid;
  coinstr_begin_slice(thread, coroutine, &events, 0);
  return true;
}
