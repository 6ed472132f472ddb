// Gives lanes to threads, and takes them back.
#include "probes/lane.h"

#include "findings/stalls.h"
#include "process/fork.h"
#include "process/process.h"
#include "storage/history.h"
#include "storage/pools.h"

#include <errno.h>
#include <pthread.h>
#include <sys/prctl.h>

// Past this many, a new thread adds to the record of the one whose lane it takes.
enum { SEPARATE_THREADS = 2048, RETIRED_TRIES = 4 };

THREAD_LOCAL struct lane *coinstr_idle_lane;
THREAD_LOCAL struct lane *coinstr_own_lane;
static THREAD_LOCAL bool is_opening;

// Each copy of the runtime has its own, since the destructor is its code.
static pthread_key_t retirement;
static bool has_retirement;

void coinstr_name_thread(struct lane *lane) {
  syscall(SYS_prctl, PR_GET_NAME, lane->thread->name);
}

static void push_retired(struct lane *lane) {
  struct own_trace *trace = &coinstr_process.trace;
  lane->is_retired = true;
  lane->next_retired = NULL;
  *(trace->first_retired ? &trace->last_retired->next_retired : &trace->first_retired) = lane;
  trace->last_retired = lane;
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
  if (!lane->is_retired)
    push_retired(lane);
  coinstr_unlock_process();
  coinstr_leave(lane);
}

static bool has_ended(uint32_t tid) {
  return syscall(SYS_tgkill, coinstr_header()->pid, tid, 0) != 0 && errno == ESRCH;
}

static struct lane *take_retired(uint32_t own_tid) {
  struct own_trace *trace = &coinstr_process.trace;
  for (int i = 0; i < RETIRED_TRIES && trace->first_retired; i++) {
    struct lane *lane = trace->first_retired;
    trace->first_retired = lane->next_retired;
    lane->is_retired = false;
    uint32_t tid = lane->shared.tid;
    if (tid == own_tid || has_ended(tid))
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
    lane->clock = coinstr_header()->clock;
    lane->graves = coinstr_process.graves;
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
  PUBLISH(lane->shared.tid, tid);
  return true;
}

// The lane that another copy of the runtime gave this thread. That copy may have been unloaded
// with its destructor, so the lanes of threads that have ended are retired on the way.
static struct lane *find_lane_of(uint32_t tid) {
  struct coinstr_chunk_header *chunk = NULL;
  while (coinstr_process.has_had_copies &&
         (chunk = coinstr_next_chunk(COINSTR_POOL_LANES, chunk))) {
    union lane_record *records = (union lane_record *)(chunk + 1);
    for (uint32_t i = 0; i < chunk->count; i++) {
      struct lane *lane = &records[i].lane;
      if (lane->is_retired || !lane->shared.tid)
        continue;
      if (lane->shared.tid == tid)
        return lane;
      if (!coinstr_process.trace.first_retired && has_ended(lane->shared.tid)) {
        coinstr_release_block(lane);
        push_retired(lane);
      }
    }
  }
  return NULL;
}

static struct lane *find_vacant_lane(uint32_t tid) {
  struct lane *lane = take_retired(tid);
  if (!lane)
    lane = make_lane();
  return lane && give_thread_record(lane, tid) ? lane : NULL;
}

static void move_in(struct lane *lane) {
  lane->shared.current_address = 0;
  lane->shared.suspending_site = 0;
  lane->shared.last_suspended_id = 0;
  lane->handoff.frame = 0;
  lane->last = (struct departure){.how = COINSTR_EVENT_SUSPEND};
  lane->held_count = 0;
  if (lane->routes.count)
    coinstr_table_clear(&lane->routes);
  coinstr_watch_thread(lane);
  coinstr_inherit_stack(lane);
  coinstr_open_history(lane);
  if (coinstr_current(lane))
    coinstr_write_label(lane);
}

static struct lane *acquire_lane(void) {
  uint32_t tid = (uint32_t)syscall(SYS_gettid);
  coinstr_lock_process();
  if (!has_retirement)
    has_retirement = pthread_key_create(&retirement, retire) == 0;
  struct lane *own = find_lane_of(tid);
  struct lane *lane = own ? own : find_vacant_lane(tid);
  coinstr_unlock_process();
  if (lane && !own)
    move_in(lane);
  if (lane && has_retirement)
    pthread_setspecific(retirement, lane);
  return lane;
}

struct lane *coinstr_open_lane(void) {
  if (coinstr_own_lane || is_opening || PEEK(coinstr_process.state) == PROCESS_UNTRACED)
    return NULL;
  is_opening = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  int saved_errno = errno;
  struct lane *lane = coinstr_start_tracing() ? acquire_lane() : NULL;
  errno = saved_errno;
  coinstr_own_lane = lane;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  is_opening = false;
  return lane;
}

bool coinstr_is_in_probe(void) {
  return is_opening || (coinstr_own_lane && !coinstr_idle_lane);
}

void coinstr_forget_reading(void) {
  if (coinstr_idle_lane)
    coinstr_idle_lane->deadline_ns = 0;
}

void coinstr_recover_lane(void) {
  bool may_have_lane =
      coinstr_process.has_had_copies && PEEK(coinstr_process.state) == PROCESS_TRACING;
  struct lane *lane =
      may_have_lane || PEEK(coinstr_process.inheritance.current) ? coinstr_open_lane() : NULL;
  if (lane)
    coinstr_leave(lane);
}

// A static runtime may be unloaded with its library, before the threads that used it end.
__attribute__((destructor(101))) static void forget_retirement(void) {
  if (has_retirement)
    pthread_key_delete(retirement);
}
