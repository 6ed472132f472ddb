#include "findings/locks.h"

#include "findings/findings.h"
#include "lock_abi.h"
#include "process/process.h"

#include <pthread.h>

// Code in an await_suspend acts for the coroutine that is suspending. 0 outside all coroutines.
HOT uint64_t acting_id(const struct lane *lane) {
  if (lane->shared.suspending_site)
    return lane->shared.last_suspended_id;
  return coinstr_current(lane) ? coinstr_current(lane)->id : 0;
}

HOT uint32_t suspension_of(const struct lane *lane) {
  return lane->last.record ? PEEK(lane->last.record->version) | 1 : 0;
}

HOT void forget(struct lane *lane, uint32_t index) {
  uint32_t count = lane->held_count - 1;
  for (; index < count; index++)
    lane->held[index] = lane->held[index + 1];
  lane->held_count = count;
}

void COINSTR_PROBE(locked)(void *lock, uint32_t kind) {
  struct lane *lane = coinstr_idle_lane;
  uint64_t id = lane ? acting_id(lane) : 0;
  if (!id)
    return;
  coinstr_enter();
  // The newest is the likeliest to be released at once, so the others keep their places.
  uint32_t index = lane->held_count < LANE_HELD_LOCKS ? lane->held_count++ : LANE_HELD_LOCKS - 1;
  uint32_t site = lane->shared.suspending_site;
  lane->held[index] =
      (struct held_lock){(uint64_t)lock, id, kind, site, site ? suspension_of(lane) : 0};
  coinstr_leave(lane);
}

static uint64_t key_of(uint64_t address, uint64_t id) {
  return coinstr_mix(coinstr_mix(0, address), id) | 1;
}

static struct lock_note *slot_of(struct lock_note *notes, uint64_t key) {
  return &notes[key >> (64 - LOCK_NOTE_BITS)];
}

// Sequentially consistent, here and in take_note: of two threads that each leave a note and then
// look for the other's, at least one finds it.
static void leave_note(struct lock_note *notes, struct lock_note note) {
  struct lock_note *slot = slot_of(notes, note.key);
  PUBLISH(slot->tid, note.tid);
  PUBLISH(slot->finding, note.finding);
  __atomic_store_n(&slot->key, note.key, __ATOMIC_SEQ_CST);
}

// Its tid is 0 if there is none from another thread.
static struct lock_note take_note(struct lock_note *notes, uint64_t key, uint32_t own_tid) {
  struct lock_note *slot = slot_of(notes, key);
  if (__atomic_load_n(&slot->key, __ATOMIC_SEQ_CST) != key)
    return (struct lock_note){0};
  struct lock_note note = {key, PEEK(slot->tid), PEEK(slot->finding)};
  PUBLISH(slot->key, 0);
  return note.tid == own_tid ? (struct lock_note){0} : note;
}

static COLD void unlock_unlisted(const struct lane *lane, uint64_t key) {
  struct lock_notes *notes = &coinstr_process.trace.lock_notes;
  uint32_t tid = lane->shared.tid;
  leave_note(notes->unlocked, (struct lock_note){key, tid, NULL});
  struct lock_note raised = take_note(notes->raised, key, tid);
  if (raised.finding) {
    PUBLISH(raised.finding->unlocked_by_tid, tid);
    take_note(notes->unlocked, key, tid);
  }
}

void COINSTR_PROBE(unlocking)(void *lock, uint32_t kind) {
  struct lane *lane = coinstr_idle_lane;
  if (!lane)
    return;
  for (uint32_t i = lane->held_count; i-- > 0;) {
    if (lane->held[i].address == (uint64_t)lock && lane->held[i].kind == kind) {
      coinstr_enter();
      forget(lane, i);
      coinstr_leave(lane);
      return;
    }
  }
  uint64_t id = acting_id(lane);
  if (id)
    unlock_unlisted(lane, key_of((uint64_t)lock, id));
}

// The lock may have been freed, and then reads as 0.
static uint32_t read_word(uint64_t address, size_t offset, size_t bytes) {
  uint32_t word = 0;
  coinstr_read_memory(address + offset, &word, bytes);
  return word;
}

// It may have been unlocked by code that has no probes. The layouts are glibc's and libc++'s ABI.
static bool is_still_held(const struct held_lock *held, uint32_t tid) {
  enum { READER_SHIFT = 3 };
  size_t after_gate = sizeof(pthread_mutex_t) + sizeof(pthread_cond_t);
  switch (held->kind) {
  case COINSTR_LOCK_MUTEX:
    return read_word(held->address, offsetof(pthread_mutex_t, __data.__owner), 4) == tid;
  case COINSTR_LOCK_RWLOCK:
    return read_word(held->address, offsetof(pthread_rwlock_t, __data.__cur_writer), 4) == tid ||
           read_word(held->address, offsetof(pthread_rwlock_t, __data.__readers), 4) >>
               READER_SHIFT;
  case COINSTR_LOCK_LIBCXX_TIMED:
    return read_word(held->address, after_gate, 1);
  case COINSTR_LOCK_LIBCXX_SHARED:
    return read_word(held->address, after_gate + sizeof(pthread_cond_t), 4);
  default: {
    int spin = 0;
    bool is_read = coinstr_read_memory(held->address, &spin, sizeof spin);
#ifdef __x86_64__
    return is_read && spin <= 0;
#else
    return is_read && spin != 0;
#endif
  }
  }
}

static bool is_running(const struct lane *lane, uint64_t id) {
  enum { MAX_DEPTH = 1024 };
  const coroutine_record *coroutine = coinstr_current(lane);
  for (unsigned depth = 0; depth < MAX_DEPTH && coinstr_runs_on(coroutine, lane); depth++) {
    if (coroutine->id == id)
      return true;
    coroutine = coinstr_outer_of(coroutine);
  }
  return false;
}

// A child that finishes with a lock has returned it to its creator.
void coinstr_note_locks(struct lane *lane, uint32_t site) {
  bool has_finished = lane->last.how == COINSTR_EVENT_FINISH;
  for (uint32_t i = lane->held_count; i-- > 0;) {
    struct held_lock *held = &lane->held[i];
    if (held->owner_id != lane->shared.last_suspended_id)
      continue;
    // That await_suspend has resumed the coroutine inline, and the lock is its own.
    if (held->taken_in && held->taken_in != suspension_of(lane)) {
      forget(lane, i);
      continue;
    }
    held->site = has_finished ? 0 : site;
    if (has_finished)
      held->owner_id = lane->last.creator_id;
    if (!held->owner_id)
      forget(lane, i);
  }
}

// `finding` is this suspension's, which has only one however many locks are held.
static void judge(struct lane *lane, const struct held_lock *held,
                  struct coinstr_finding_record **finding) {
  struct lock_notes *notes = &coinstr_process.trace.lock_notes;
  uint64_t key = key_of(held->address, held->owner_id);
  uint32_t tid = lane->shared.tid;
  bool is_held = is_still_held(held, tid);
  uint32_t unlocker = take_note(notes->unlocked, key, tid).tid;
  if (!is_held && !unlocker)
    return;
  if (!*finding)
    *finding = coinstr_raise(lane, &(struct occurrence){.kind = COINSTR_FINDING_LOCK_HELD,
                                                        .site = held->site,
                                                        .id = held->owner_id,
                                                        .coroutine = lane->last.record});
  if (!unlocker) {
    leave_note(notes->raised, (struct lock_note){key, tid, *finding});
    unlocker = take_note(notes->unlocked, key, tid).tid;
  }
  if (unlocker && *finding)
    PUBLISH((*finding)->unlocked_by_tid, unlocker);
}

void coinstr_check_locks(struct lane *lane, uint32_t site) {
  coinstr_note_locks(lane, site);
  struct coinstr_finding_record *finding = NULL;
  for (uint32_t i = lane->held_count; i-- > 0;) {
    const struct held_lock *held = &lane->held[i];
    // One noted at another site belongs to an await_suspend further out.
    if ((held->site && held->site != site) || is_running(lane, held->owner_id))
      continue;
    if (held->site)
      judge(lane, held, &finding);
    if (held->site || !is_still_held(held, lane->shared.tid))
      forget(lane, i);
  }
}
