#include "checks/locks.h"

#include "base/shared.h"
#include "checks/findings.h"

#include <pthread.h>

enum { NOTE_BITS = 7 };

// A coroutine that suspends with a lock may be resumed elsewhere, and unlock it, before its first
// thread has come back from await_suspend. So each side leaves a note and then looks for the
// other's. The tables are direct-mapped and shared without locks: a collision only loses a note.
struct lock_note {
  uint64_t key; // Stands for a lock and its holder. Publishes.
  uint32_t tid;
  struct coinstr_finding_record *finding;
};

struct lock_notes {
  struct lock_note unlocked[1 << NOTE_BITS]; // By a thread that did not list the lock.
  struct lock_note raised[1 << NOTE_BITS];
};

static struct lock_notes *all_notes(void) {
  return STATE_IN(coinstr_shared->trace.locks, struct lock_notes);
}

// Code in an await_suspend acts for the coroutine that is suspending, or, if that has finished, for
// its creator. 0 outside all coroutines.
HOT uint64_t acting_id(const struct thread_state *thread) {
  if (!coinstr_suspending_site(thread))
    return coinstr_current(thread) ? coinstr_current(thread)->id : 0;
  return coinstr_last_left(thread, LEFT_FINISHED) ? PEEK(thread->last->creator_id)
                                                  : thread->record.suspending_id;
}

HOT void forget(struct held_locks *held, uint32_t index) {
  uint32_t count = held->count - 1;
  for (; index < count; index++)
    held->locks[index] = held->locks[index + 1];
  held->count = count;
}

void COINSTR_PROBE(locked)(void *lock, uint32_t kind) {
  uint64_t id = acting_id(coinstr_this_thread);
  struct thread_state *thread = id ? coinstr_try_enter() : NULL;
  if (!thread)
    return;
  struct held_locks *held = coinstr_held_locks(thread);
  // The newest is the likeliest to be released at once, so the others keep their places.
  uint32_t index = held->count < MAX_HELD_LOCKS ? held->count++ : MAX_HELD_LOCKS - 1;
  uint32_t site = coinstr_last_left(thread, LEFT_FINISHED) ? 0 : coinstr_suspending_site(thread);
  held->locks[index] = (struct held_lock){(uint64_t)lock, id, kind, site, site != 0};
  coinstr_leave(thread);
}

static uint64_t key_of(uint64_t address, uint64_t id) {
  return coinstr_mix(coinstr_mix(0, address), id) | 1;
}

static struct lock_note *slot_of(struct lock_note *notes, uint64_t key) {
  return &notes[key >> (64 - NOTE_BITS)];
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

static NOINLINE void unlock_unlisted(const struct thread_state *thread, uint64_t key) {
  struct lock_notes *notes = all_notes();
  uint32_t tid = thread->record.tid;
  leave_note(notes->unlocked, (struct lock_note){key, tid, NULL});
  struct lock_note raised = take_note(notes->raised, key, tid);
  if (raised.finding) {
    PUBLISH(raised.finding->unlocked_by_tid, tid);
    take_note(notes->unlocked, key, tid);
  }
}

void COINSTR_PROBE(unlocking)(void *lock, uint32_t kind) {
  struct thread_state *thread = coinstr_try_enter();
  if (!thread)
    return;
  struct held_locks *held = coinstr_held_locks(thread);
  for (uint32_t i = held->count; i-- > 0;) {
    if (held->locks[i].address == (uint64_t)lock && held->locks[i].kind == kind) {
      forget(held, i);
      coinstr_leave(thread);
      return;
    }
  }
  coinstr_leave(thread);
  uint64_t id = acting_id(thread);
  if (id)
    unlock_unlisted(thread, key_of((uint64_t)lock, id));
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
    bool is_read = !coinstr_read_memory(held->address, &spin, sizeof spin);
#ifdef __x86_64__
    return is_read && spin <= 0;
#else
    return is_read && spin != 0;
#endif
  }
  }
}

static bool is_running(const struct thread_state *thread, uint64_t id) {
  enum { MAX_DEPTH = 1024 };
  const coroutine_record *coroutine = coinstr_current(thread);
  for (unsigned depth = 0; depth < MAX_DEPTH && coinstr_runs_on(coroutine, thread); depth++) {
    if (coroutine->id == id)
      return true;
    coroutine = coinstr_outer_of(coroutine);
  }
  return false;
}

// `finding` is this suspension's, which has only one however many locks are held.
static void judge(struct thread_state *thread, const struct held_lock *held,
                  struct coinstr_finding_record **finding) {
  struct lock_notes *notes = all_notes();
  uint64_t key = key_of(held->address, held->owner_id);
  uint32_t tid = thread->record.tid;
  bool is_held = is_still_held(held, tid);
  uint32_t unlocker = take_note(notes->unlocked, key, tid).tid;
  if (!is_held && !unlocker)
    return;
  if (!*finding)
    *finding = coinstr_raise(thread, &(struct occurrence){.kind = COINSTR_FINDING_LOCK_HELD,
                                                          .site = held->site,
                                                          .id = held->owner_id,
                                                          .coroutine = thread->last});
  if (!unlocker) {
    leave_note(notes->raised, (struct lock_note){key, tid, *finding});
    unlocker = take_note(notes->unlocked, key, tid).tid;
  }
  if (unlocker && *finding)
    PUBLISH((*finding)->unlocked_by_tid, unlocker);
}

SLOW_PATH void coinstr_check_locks(struct thread_state *thread, uint32_t site) {
  struct held_locks *held = coinstr_held_locks(thread);
  struct coinstr_finding_record *finding = NULL;
  for (uint32_t i = held->count; i-- > 0;) {
    const struct held_lock *lock = &held->locks[i];
    // One noted at another site belongs to an await_suspend further out.
    if ((lock->site && lock->site != site) || is_running(thread, lock->owner_id))
      continue;
    if (lock->site)
      judge(thread, lock, &finding);
    if (lock->site || !is_still_held(lock, thread->record.tid))
      forget(held, i);
  }
}

SLOW_PATH void coinstr_follow_locks(struct thread_state *thread) {
  struct held_locks *held = coinstr_held_locks(thread);
  const coroutine_record *left = thread->last;
  bool has_finished = coinstr_last_left(thread, LEFT_FINISHED);
  for (uint32_t i = held->count; i-- > 0;) {
    struct held_lock *lock = &held->locks[i];
    if (lock->owner_id != left->id)
      continue;
    lock->site = has_finished ? 0 : left->site;
    // A child that finishes with a lock has returned it to its creator.
    if (has_finished)
      lock->owner_id = left->creator_id;
    // An await_suspend that took a lock has resumed the coroutine inline, and the lock is its own.
    if (lock->is_await_suspends || !lock->owner_id)
      forget(held, i);
  }
  if (!coinstr_suspending_site(thread))
    coinstr_check_locks(thread, left->site);
}
