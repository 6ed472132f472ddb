#include "process/fork.h"

#include "base/text.h"
#include "probes/coroutine.h"
#include "process/warn.h"
#include "storage/pools.h"
#include "storage/trace_file.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

typedef struct coinstr_chunk_header chunk_header;

static chunk_header *first_chunk(void) {
  return coinstr_header() ? (chunk_header *)coinstr_header()->first_chunk_address : NULL;
}

// Stops where this process's list ends: the parent may have linked more by now.
static chunk_header *next_chunk(const chunk_header *chunk) {
  return chunk == coinstr_process.trace.last_chunk ? NULL : (chunk_header *)chunk->next_address;
}

static bool is_copied(const chunk_header *chunk) {
  return chunk->pool <= COINSTR_POOL_GUARDS || coinstr_process.forking.interrupts_probe;
}

static void copy_chunk(void *to, const chunk_header *chunk) {
  coinstr_copy(to, chunk, sizeof *chunk + (size_t)chunk->count * chunk->record_size);
  ((chunk_header *)to)->next = 0;
}

static void move_pages(void *from, size_t bytes, void *to) {
  syscall(SYS_mremap, from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, to);
}

// A page for the header, and then the chunks.
static void take_snapshot(struct forking *forking) {
  size_t page = getauxval(AT_PAGESZ);
  forking->snapshot_bytes = page;
  for (const chunk_header *chunk = first_chunk(); chunk; chunk = next_chunk(chunk))
    forking->snapshot_bytes += is_copied(chunk) ? chunk->size : 0;
  char *copy = forking->snapshot = coinstr_map(forking->snapshot_bytes);
  if (!copy)
    return;
  coinstr_copy(copy, coinstr_header(), sizeof *coinstr_header());
  copy += page;
  for (const chunk_header *chunk = first_chunk(); chunk; chunk = next_chunk(chunk)) {
    if (is_copied(chunk)) {
      copy_chunk(copy, chunk);
      copy += chunk->size;
    }
  }
}

// Each copy of the runtime has its handlers. The first to run takes the locks, the last frees them.
static void before_fork(void) {
  int saved_errno = errno;
  struct forking *forking = &coinstr_process.forking;
  uint32_t tid = (uint32_t)syscall(SYS_gettid);
  if (PEEK(forking->tid) != tid) {
    coinstr_lock(&coinstr_process.totals_lock);
    coinstr_lock_process();
    bool is_heir = tid == syscall(SYS_getpid);
    *forking = (struct forking){.tid = tid,
                                .current = is_heir ? coinstr_process.inheritance.current : NULL,
                                .interrupts_probe = coinstr_is_in_probe()};
    if (coinstr_process.state == PROCESS_TRACING)
      take_snapshot(forking);
  }
  forking->handlers++;
  if (coinstr_own_lane) {
    forking->lane = coinstr_own_lane;
    forking->current = coinstr_current(coinstr_own_lane);
  }
  errno = saved_errno;
}

static void end_fork(void) {
  PUBLISH(coinstr_process.forking.tid, 0);
  coinstr_unlock_process();
  coinstr_unlock(&coinstr_process.totals_lock);
}

static void in_parent(void) {
  struct forking *forking = &coinstr_process.forking;
  if (--forking->handlers > 0)
    return;
  int saved_errno = errno;
  coinstr_unmap(forking->snapshot, forking->snapshot_bytes);
  end_fork();
  errno = saved_errno;
}

// Without a snapshot the records become zeros, which probes take for free ones.
static void make_private(void *address, size_t bytes, char **snapshot) {
  if (*snapshot) {
    move_pages(*snapshot, bytes, address);
    *snapshot += bytes;
  } else {
    syscall(SYS_mmap, address, bytes, PROT_READ | PROT_WRITE,
            MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1L, 0L);
  }
}

// A signal handler may have forked just as a probe had fetched its lane or its table of hits.
static void drop_chunk(chunk_header *chunk) {
  if (chunk->pool == COINSTR_POOL_LANES || chunk->pool == COINSTR_POOL_HITS)
    make_private(chunk, chunk->size, &(char *){NULL});
  else
    coinstr_unmap(chunk, chunk->size);
}

// That probe then fails every test of its fast path, and its slow path gets a new lane.
static void disable_lane(struct lane *zeroed) {
  zeroed->block = coinstr_spare_of(zeroed);
  zeroed->graves = coinstr_process.graves;
}

// Returns the first of the chunks that stay, which are linked to each other.
static chunk_header *leave_parents_trace(char *snapshot) {
  uint64_t first = 0;
  uint64_t *link = &first;
  chunk_header *next = first_chunk();
  make_private(coinstr_header(), getauxval(AT_PAGESZ), &snapshot);
  for (chunk_header *chunk = next; chunk; chunk = next) {
    next = next_chunk(chunk);
    if (!is_copied(chunk)) {
      drop_chunk(chunk);
      continue;
    }
    make_private(chunk, chunk->size, &snapshot);
    *link = (uint64_t)chunk;
    link = &chunk->next_address;
  }
  *link = 0;
  coinstr_abandon_file();
  return (chunk_header *)first;
}

// The forking thread lives on under a new ID. The others are gone, and run nothing any more.
static void retag(const struct forking *forking) {
  uint32_t tid = (uint32_t)syscall(SYS_gettid);
  for (chunk_header *chunk = coinstr_process.inheritance.first_chunk; chunk;
       chunk = (chunk_header *)chunk->next_address) {
    coroutine_record *records = (coroutine_record *)(chunk + 1);
    for (uint32_t i = 0; chunk->pool == COINSTR_POOL_COROUTINES && i < chunk->count; i++) {
      coroutine_record *coroutine = &records[i];
      coroutine->version = 0;
      if (coroutine->tid == forking->tid) {
        coroutine->tid = tid;
      } else if (coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING) {
        coroutine->place = coinstr_place(COINSTR_STATE_SUSPENDED, coinstr_site_of(coroutine));
        coroutine->awaited[0] = coroutine->awaited[1] = 0;
      }
    }
  }
}

static void start_afresh(const struct forking *forking) {
  struct inheritance *inheritance = &coinstr_process.inheritance;
  if (coinstr_process.state == PROCESS_TRACING) {
    inheritance->clock = coinstr_header()->clock;
    inheritance->first_chunk = leave_parents_trace(forking->snapshot);
    if (forking->lane)
      disable_lane(forking->lane);
    coinstr_unmap(coinstr_header(), sizeof *coinstr_header());
    coinstr_zero(&coinstr_process.trace, sizeof coinstr_process.trace);
    coinstr_process.state = forking->snapshot ? PROCESS_IDLE : PROCESS_UNTRACED;
    if (!forking->snapshot)
      WARN("there is no memory for a trace; the forked child runs untraced");
  }
  inheritance->current = coinstr_process.state == PROCESS_IDLE ? forking->current : NULL;
  retag(forking);
}

static void in_child(void) {
  struct forking *forking = &coinstr_process.forking;
  // The probe that a signal handler interrupted will go on, so all must stay where it is.
  bool keeps_all = forking->interrupts_probe && forking->snapshot;
  if (!keeps_all)
    coinstr_idle_lane = coinstr_own_lane = NULL;
  if (--forking->handlers > 0)
    return;
  int saved_errno = errno;
  if (keeps_all) {
    leave_parents_trace(forking->snapshot);
    WARN("a signal handler forked inside a probe; the child's trace is not written");
  } else {
    start_afresh(forking);
  }
  end_fork();
  errno = saved_errno;
}

void coinstr_handle_forks(void) {
  pthread_atfork(before_fork, in_parent, in_child);
}

bool coinstr_inherit_chunks(void) {
  chunk_header **next = &coinstr_process.inheritance.first_chunk;
  while (*next) {
    chunk_header *chunk = *next;
    struct space space = coinstr_take_space(chunk->size, true);
    if (!space.address)
      return false;
    *next = (chunk_header *)chunk->next_address;
    copy_chunk(space.address, chunk);
    move_pages(space.address, space.bytes, chunk);
    chunk->next_address = 0;
    coinstr_link_chunk(chunk, space.offset);
  }
  return true;
}

void coinstr_inherit_stack(struct lane *lane) {
  coroutine_record *coroutine = PEEK(coinstr_process.inheritance.current);
  if (!coinstr_runs_on(coroutine, lane))
    return;
  PUBLISH(coinstr_process.inheritance.current, NULL);
  lane->shared.current_address = (uint64_t)coroutine;
  for (; coinstr_runs_on(coroutine, lane); coroutine = coinstr_outer_of(coroutine)) {
    coroutine->since_ns = lane->shared.now_ns;
    coroutine->mark_ns = lane->shared.now_ns - lane->shared.run_ns;
    lane->chain.outermost = coroutine;
  }
}
