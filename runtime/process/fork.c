#include "process/fork.h"

#include "base/text.h"
#include "base/warn.h"
#include "core/counting.h"
#include "process/threads.h"
#include "store/pools.h"
#include "store/trace_file.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>

typedef struct coinstr_chunk_header chunk_header;

// What a forked child has of its parent's, until it makes a trace.
struct inheritance {
  chunk_header *first_chunk; // Private copies, at their old addresses.
  coroutine_record *current; // Of the thread that forked.
  struct coinstr_clock clock;
};

// While fork runs.
struct forking {
  uint32_t tid;
  uint32_t handlers;
  bool interrupts_probe;
  coroutine_record *current;
  char *snapshot;
  size_t snapshot_bytes;
};

struct fork_state {
  struct inheritance inheritance;
  struct forking forking;
};

static struct fork_state *state(void) {
  return STATE_IN(coinstr_shared->fork, struct fork_state);
}

static bool is_copied(const chunk_header *chunk) {
  return chunk->pool <= COINSTR_POOL_GUARDS || state()->forking.interrupts_probe;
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
  for (const chunk_header *chunk = coinstr_next_chunk(NULL); chunk;
       chunk = coinstr_next_chunk(chunk))
    forking->snapshot_bytes += is_copied(chunk) ? chunk->size : 0;
  char *copy = forking->snapshot = coinstr_map(forking->snapshot_bytes);
  if (!copy)
    return;
  coinstr_copy(copy, coinstr_header(), sizeof *coinstr_header());
  copy += page;
  for (const chunk_header *chunk = coinstr_next_chunk(NULL); chunk;
       chunk = coinstr_next_chunk(chunk)) {
    if (is_copied(chunk)) {
      copy_chunk(copy, chunk);
      copy += chunk->size;
    }
  }
}

// Each copy of the runtime has its handlers. The first to run takes the lock, the last frees it.
static void before_fork(void) {
  int saved_errno = errno;
  struct forking *forking = &state()->forking;
  uint32_t tid = (uint32_t)syscall(SYS_gettid);
  if (PEEK(forking->tid) != tid) {
    coinstr_lock();
    bool is_main_thread = tid == syscall(SYS_getpid);
    *forking = (struct forking){.tid = tid,
                                .current = is_main_thread ? state()->inheritance.current : NULL,
                                .interrupts_probe = coinstr_is_in_probe()};
    if (coinstr_shared->state == PROCESS_TRACING)
      take_snapshot(forking);
  }
  forking->handlers++;
  if (coinstr_is_set_up(coinstr_this_thread))
    forking->current = coinstr_current(coinstr_this_thread);
  errno = saved_errno;
}

// Unlocking restores errno as it was before the fork, but a fork that failed has set it since.
static void end_fork(int error) {
  PUBLISH(state()->forking.tid, 0);
  coinstr_unlock();
  errno = error;
}

static void in_parent(void) {
  struct forking *forking = &state()->forking;
  if (--forking->handlers > 0)
    return;
  int saved_errno = errno;
  coinstr_unmap(forking->snapshot, forking->snapshot_bytes);
  end_fork(saved_errno);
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

// A signal handler may have forked just as a probe had fetched its thread's state or its table of
// hits.
static void drop_chunk(chunk_header *chunk) {
  if (chunk->pool == COINSTR_POOL_THREAD_STATES || chunk->pool == COINSTR_POOL_HITS)
    make_private(chunk, chunk->size, &(char *){NULL});
  else
    coinstr_unmap(chunk, chunk->size);
}

// Returns the first of the chunks that stay, which are linked to each other.
static chunk_header *leave_parents_trace(char *snapshot) {
  uint64_t first = 0;
  uint64_t *link = &first;
  chunk_header *next = coinstr_next_chunk(NULL);
  make_private(coinstr_header(), getauxval(AT_PAGESZ), &snapshot);
  for (chunk_header *chunk = next; chunk; chunk = next) {
    next = coinstr_next_chunk(chunk);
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
  for (chunk_header *chunk = state()->inheritance.first_chunk; chunk;
       chunk = (chunk_header *)chunk->next_address) {
    coroutine_record *records = (coroutine_record *)(chunk + 1);
    for (uint32_t i = 0; chunk->pool == COINSTR_POOL_COROUTINES && i < chunk->count; i++) {
      coroutine_record *coroutine = &records[i];
      coroutine->version += coroutine->version % 2;
      if (coroutine->tid == forking->tid) {
        coroutine->tid = tid;
      } else if (coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING) {
        coinstr_set_state_unseen(coroutine, COINSTR_STATE_SUSPENDED, coroutine->site);
      }
    }
  }
}

static void start_afresh(const struct forking *forking) {
  struct inheritance *inheritance = &state()->inheritance;
  if (coinstr_shared->state == PROCESS_TRACING) {
    inheritance->clock = coinstr_header()->clock;
    inheritance->first_chunk = leave_parents_trace(forking->snapshot);
    coinstr_unmap(coinstr_header(), sizeof *coinstr_header());
    coinstr_zero(&coinstr_shared->trace, sizeof coinstr_shared->trace);
    coinstr_shared->state = forking->snapshot ? PROCESS_IDLE : PROCESS_UNTRACED;
    if (!forking->snapshot)
      WARN("there is no memory for a trace; the forked child runs untraced");
  }
  inheritance->current = coinstr_shared->state == PROCESS_IDLE ? forking->current : NULL;
  retag(forking);
}

static void in_child(void) {
  struct forking *forking = &state()->forking;
  // The probe that a signal handler interrupted will go on, so all must stay where it is.
  bool keeps_all = forking->interrupts_probe && forking->snapshot;
  if (!keeps_all)
    coinstr_forget_thread_state();
  if (--forking->handlers > 0)
    return;
  int saved_errno = errno;
  if (keeps_all) {
    leave_parents_trace(forking->snapshot);
    WARN("a signal handler forked inside a probe; the child's trace is not written");
  } else {
    start_afresh(forking);
  }
  end_fork(saved_errno);
}

void coinstr_handle_forks(void) {
  pthread_atfork(before_fork, in_parent, in_child);
}

bool coinstr_inherit_chunks(void) {
  chunk_header **next = &state()->inheritance.first_chunk;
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

struct coinstr_clock coinstr_inherited_clock(void) {
  return state()->inheritance.clock;
}

bool coinstr_has_inherited_stack(void) {
  return PEEK(state()->inheritance.current);
}

static bool ran_at_fork(const coroutine_record *coroutine, const struct thread_state *thread) {
  return coroutine && coinstr_state_of(coroutine) == COINSTR_STATE_RUNNING &&
         coroutine->tid == thread->record.tid && !coinstr_runs_on(coroutine, thread);
}

void coinstr_inherit_stack(struct thread_state *thread) {
  coroutine_record *coroutine = PEEK(state()->inheritance.current);
  if (!ran_at_fork(coroutine, thread))
    return;
  PUBLISH(state()->inheritance.current, NULL);
  thread->record.current_address = (uint64_t)coroutine;
  for (; ran_at_fork(coroutine, thread) && coinstr_cover_function(thread, coroutine->entry);
       coroutine = coinstr_outer_of(coroutine)) {
    coinstr_begin_change(coroutine);
    coroutine->status = thread->status[COINSTR_STATE_RUNNING];
    coroutine->since_ns = thread->record.now_ns;
    coroutine->slice_base_ns = thread->record.now_ns - thread->record.run_ns;
    coinstr_end_change(coroutine);
  }
}

bool coinstr_is_forking(void) {
  uint32_t tid = PEEK(state()->forking.tid);
  return tid && tid == syscall(SYS_gettid);
}
