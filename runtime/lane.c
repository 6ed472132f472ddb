// Gives lanes to threads, and takes them back.
#include "lane.h"

#include "graves.h"
#include "history.h"
#include "pools.h"
#include "process.h"
#include "stalls.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>

// Past this many, a new thread adds to the record of the one whose lane it takes.
enum { SEPARATE_THREADS = 2048, RETIRED_TRIES = 4 };

THREAD_LOCAL struct lane *coinstr_idle_lane;
THREAD_LOCAL struct lane *coinstr_own_lane;
static THREAD_LOCAL bool is_opening;

static pthread_key_t retirement;
static bool has_retirement;
static struct lane *first_retired;
static struct lane *last_retired;

void coinstr_name_thread(struct lane *lane) {
  syscall(SYS_prctl, PR_GET_NAME, lane->thread->name);
}

static void push_retired(struct lane *lane) {
  lane->next_retired = NULL;
  *(first_retired ? &last_retired->next_retired : &first_retired) = lane;
  last_retired = lane;
}

// The thread keeps its lane, since destructors that run later may still reach probes.
static void retire(void *unused) {
  (void)unused;
  struct lane *lane = coinstr_enter();
  if (!lane)
    return;
  coinstr_name_thread(lane);
  coinstr_release_block(lane);
  coinstr_lock_process();
  push_retired(lane);
  coinstr_unlock_process();
  coinstr_leave(lane);
}

static struct lane *take_retired(uint32_t own_tid) {
  for (int i = 0; i < RETIRED_TRIES && first_retired; i++) {
    struct lane *lane = first_retired;
    first_retired = lane->next_retired;
    uint32_t tid = lane->shared.tid;
    if (tid == own_tid || syscall(SYS_tgkill, coinstr_process.header->pid, tid, 0) != 0)
      return lane;
    push_retired(lane);
  }
  return NULL;
}

static struct lane *make_lane(void) {
  struct records taken = coinstr_take_records(COINSTR_POOL_LANES, 1);
  struct lane *lane = taken.first;
  if (lane) {
    lane->index = taken.index;
    lane->clock = coinstr_process.header->clock;
    lane->graves = coinstr_graves;
  }
  return lane;
}

static bool give_thread_record(struct lane *lane, uint32_t tid) {
  struct records taken = {0};
  if (!lane->thread || coinstr_record_count(COINSTR_POOL_THREADS) < SEPARATE_THREADS)
    taken = coinstr_take_records(COINSTR_POOL_THREADS, 1);
  if (taken.first) {
    lane->thread = taken.first;
    lane->shared.thread = taken.index;
  } else if (lane->thread) {
    lane->thread->takeovers++;
  } else {
    return false;
  }
  lane->thread_run = &lane->thread->run;
  coinstr_name_thread(lane);
  PUBLISH(lane->thread->tid, tid);
  return true;
}

static struct lane *find_lane(uint32_t tid) {
  coinstr_lock_process();
  if (!has_retirement)
    has_retirement = pthread_key_create(&retirement, retire) == 0;
  struct lane *lane = take_retired(tid);
  if (!lane)
    lane = make_lane();
  if (lane && !give_thread_record(lane, tid))
    lane = NULL;
  coinstr_unlock_process();
  return lane;
}

static void move_in(struct lane *lane, uint32_t tid) {
  lane->shared.current_address = 0;
  lane->shared.suspending_site = 0;
  lane->shared.last_suspended_id = 0;
  lane->handoff.frame = 0;
  lane->last = (struct departure){.how = COINSTR_EVENT_SUSPEND};
  lane->held_count = 0;
  if (lane->routes.count)
    coinstr_table_clear(&lane->routes);
  PUBLISH(lane->shared.tid, tid);
  coinstr_watch_thread(lane);
  coinstr_open_history(lane);
  if (has_retirement)
    pthread_setspecific(retirement, lane);
}

struct lane *coinstr_open_lane(void) {
  if (coinstr_own_lane || is_opening || PEEK(coinstr_process.state) == PROCESS_UNTRACED)
    return NULL;
  is_opening = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  int saved_errno = errno;
  uint32_t tid = (uint32_t)syscall(SYS_gettid);
  struct lane *lane = coinstr_start_tracing() ? find_lane(tid) : NULL;
  if (lane)
    move_in(lane, tid);
  errno = saved_errno;
  coinstr_own_lane = lane;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  is_opening = false;
  return lane;
}

// A static runtime may be unloaded with its library, before the threads that used it end.
__attribute__((destructor(101))) static void forget_retirement(void) {
  if (has_retirement)
    pthread_key_delete(retirement);
}
