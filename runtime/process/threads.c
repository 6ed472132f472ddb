#include "process/threads.h"

#include "checks/freed_frames.h"
#include "checks/locks.h"
#include "checks/stalls.h"
#include "core/events.h"
#include "process/fork.h"
#include "process/process.h"
#include "store/pools.h"

#include <errno.h>
#include <pthread.h>

// Past this many, a new thread adds to the record of the one whose state it takes.
enum { SEPARATE_THREADS = 2048, RETIRED_TRIES = 4 };

// The states of threads that are ending or have ended, oldest first.
struct retired_list {
  struct thread_state *first;
  struct thread_state *last;
};

struct retired_link {
  struct thread_state *next;
  bool is_retired;
};

static _Thread_local bool is_getting_state;

// Each copy of the runtime has its own, since the destructor is its code.
static pthread_key_t retirement;
static bool has_retirement;

static struct retired_list *retired(void) {
  return STATE_IN(coinstr_shared->trace.threads, struct retired_list);
}

static struct retired_link *link_of(struct thread_state *thread) {
  return STATE_IN(thread->features.threads, struct retired_link);
}

static void push_retired(struct thread_state *thread) {
  *link_of(thread) = (struct retired_link){NULL, true};
  *(retired()->first ? &link_of(retired()->last)->next : &retired()->first) = thread;
  retired()->last = thread;
}

// The thread keeps its state, since destructors that run later may still reach probes.
static void retire(void *unused) {
  (void)unused;
  struct thread_state *thread = coinstr_try_enter();
  if (!thread)
    return;
  coinstr_name_thread(thread);
  coinstr_close_history(thread);
  coinstr_lock();
  if (!link_of(thread)->is_retired)
    push_retired(thread);
  coinstr_unlock();
  coinstr_leave(thread);
}

static bool has_ended(uint32_t tid) {
  return syscall(SYS_tgkill, coinstr_header()->pid, tid, 0) != 0 && errno == ESRCH;
}

static struct thread_state *take_retired(uint32_t own_tid) {
  for (int i = 0; i < RETIRED_TRIES && retired()->first; i++) {
    struct thread_state *thread = retired()->first;
    retired()->first = link_of(thread)->next;
    link_of(thread)->is_retired = false;
    if (thread->record.tid == own_tid || has_ended(thread->record.tid))
      return thread;
    push_retired(thread);
  }
  return NULL;
}

static bool give_thread_record(struct thread_state *thread, uint32_t tid) {
  struct records taken = {0};
  if (!thread->thread || coinstr_record_count(COINSTR_POOL_THREADS) < SEPARATE_THREADS)
    taken = coinstr_take_records(COINSTR_POOL_THREADS, 1);
  if (taken.first) {
    thread->thread = taken.first;
    thread->record.thread = taken.index;
  } else if (thread->thread) {
    thread->thread->takeovers++;
  } else {
    return false;
  }
  coinstr_name_thread(thread);
  PUBLISH(thread->thread->tid, tid);
  PUBLISH(thread->record.tid, tid);
  return true;
}

// The state that another copy of the runtime gave this thread. That copy may have been unloaded
// with its destructor, so the states of threads that have ended are retired on the way.
static struct thread_state *find_state_of(uint32_t tid) {
  struct record_walk walk = {.kind = COINSTR_POOL_THREAD_STATES};
  for (struct thread_state *thread; (thread = coinstr_next_record(&walk));) {
    if (link_of(thread)->is_retired || !thread->record.tid)
      continue;
    if (thread->record.tid == tid)
      return thread;
    if (!retired()->first && has_ended(thread->record.tid)) {
      coinstr_close_history(thread);
      push_retired(thread);
    }
  }
  return NULL;
}

static struct thread_state *find_vacant_state(uint32_t tid) {
  struct thread_state *thread = take_retired(tid);
  if (!thread) {
    struct records taken = coinstr_take_records(COINSTR_POOL_THREAD_STATES, 1);
    if (!(thread = taken.first))
      return NULL;
    thread->index = taken.index;
  }
  return give_thread_record(thread, tid) ? thread : NULL;
}

static void set_up(struct thread_state *thread) {
  thread->is_idle = false;
  coinstr_held_locks(thread)->count = 0;
  coinstr_start_stall_check(thread);
  coinstr_start_thread_state(thread);
  coinstr_inherit_stack(thread);
  coinstr_open_history(thread);
  if (coinstr_current(thread))
    coinstr_write_label(thread);
}

// Returns whether the thread now has a state, and has entered it.
static bool get_state(void) {
  uint32_t tid = (uint32_t)syscall(SYS_gettid);
  coinstr_lock();
  if (!has_retirement)
    has_retirement = pthread_key_create(&retirement, retire) == 0;
  coinstr_find_freed_frames();
  struct thread_state *own = coinstr_shared->has_had_copies ? find_state_of(tid) : NULL;
  struct thread_state *thread = own ? own : find_vacant_state(tid);
  coinstr_unlock();
  if (!thread)
    return false;
  if (!own)
    set_up(thread);
  if (has_retirement)
    pthread_setspecific(retirement, thread);
  coinstr_this_thread = thread;
  return !own || coinstr_try_enter();
}

SLOW_PATH struct thread_state *coinstr_enter_new_state(void) {
  if (coinstr_is_set_up(coinstr_this_thread) || is_getting_state ||
      PEEK(coinstr_shared->state) == PROCESS_UNTRACED)
    return NULL;
  is_getting_state = true;
  SIGNAL_FENCE();
  int saved_errno = errno;
  bool is_entered = coinstr_start_tracing() && get_state();
  errno = saved_errno;
  SIGNAL_FENCE();
  is_getting_state = false;
  return is_entered ? coinstr_this_thread : NULL;
}

bool coinstr_is_in_probe(void) {
  return is_getting_state ||
         (coinstr_is_set_up(coinstr_this_thread) && !coinstr_this_thread->is_idle);
}

void coinstr_recover_state(void) {
  bool may_have_state = coinstr_shared->has_had_copies && coinstr_is_tracing();
  struct thread_state *thread =
      may_have_state || coinstr_has_inherited_stack() ? coinstr_enter_new_state() : NULL;
  if (thread)
    coinstr_leave(thread);
}

// A static runtime may be unloaded with its library, before the threads that used it end.
__attribute__((destructor(101))) static void forget_retirement(void) {
  if (has_retirement)
    pthread_key_delete(retirement);
}
