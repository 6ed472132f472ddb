// The state that all threads share, and the start of tracing.
//
// The static runtime may be linked into several libraries, which come and go. So nothing that must
// outlast a call is kept in a static variable: it is here, in one mapping that every copy uses.
#ifndef COINSTR_PROCESS_H
#define COINSTR_PROCESS_H

#include "base/table.h"
#include "fibers/fiber_registry.h"
#include "findings/lock_notes.h"
#include "process/options.h"
#include "trace_format.h"

enum process_state {
  PROCESS_IDLE, // Nothing instrumented has run yet.
  PROCESS_TRACING,
  PROCESS_UNTRACED,
};

struct space {
  char *address; // NULL if there was no room.
  uint64_t offset;
  size_t bytes;
};

struct trace_file {
  char path[PATH_MAX];
  long descriptor;
  struct file_identity identity;
  bool can_grow;
  bool has_warned;
  uint64_t size;
  struct space rest; // Of the last extent.
};

struct pool {
  struct coinstr_chunk_header *last;
  uint32_t chunks;
  struct free_record *free_batches;
};

// Every block of the history, in the order in which they are reused.
struct ring {
  struct coinstr_block_record **blocks;
  uint32_t size;
  bool is_complete; // Publishes the rest, which is then read without the lock.
  uint64_t reuse_ticket;
  uint64_t last_sequence;
};

struct shared_totals {
  struct table by_site;
  bool is_capped;
};

// What a forked child starts afresh, from all zeros.
struct own_trace {
  struct coinstr_trace_header *header;
  struct trace_file file;
  struct pool pools[COINSTR_POOL_COUNT];
  struct coinstr_chunk_header *last_chunk;
  struct ring ring;
  struct shared_totals totals;
  struct table findings;
  struct lock_notes lock_notes;
  struct lane *first_retired;
  struct lane *last_retired;
};

// What a forked child has of its parent's, until it makes a trace.
struct inheritance {
  struct coinstr_chunk_header *first_chunk; // Private copies, at their old addresses.
  struct coinstr_coroutine_record *current; // Of the thread that forked.
  struct coinstr_clock clock;
};

// While fork runs.
struct forking {
  uint32_t tid;
  uint32_t handlers;
  bool interrupts_probe;
  struct lane *lane;
  struct coinstr_coroutine_record *current;
  char *snapshot;
  size_t snapshot_bytes;
};

struct process {
  enum process_state state; // Publishes the trace.
  struct options options;
  char directory[PATH_MAX]; // To which a relative `output` refers.
  struct file_identity standard_error;
  uint64_t loaded_ns;   // CLOCK_REALTIME.
  uint32_t copies;      // Of the runtime, now loaded.
  bool has_had_copies;  // More than one, at once or in turn.
  struct grave *graves; // Set before the trace is published.

  struct fiber_registry fibers;

  struct lock totals_lock; // For shared totals. Taken before the other.

  // Guards what follows. Only slow paths take it.
  __attribute__((aligned(64))) struct lock lock;
  uint32_t times_locked;
  uint64_t ids_taken;
  struct table strings;
  struct table sites;
  struct table origins;
  struct table modules;
  struct table guards;
  uint32_t guards_used; // Atomic.
  struct inheritance inheritance;
  struct forking forking;
  struct own_trace trace;
};

extern HIDDEN struct process *coinstr_process_address;
#define coinstr_process (*coinstr_process_address)

// Set at load time if this process will never be traced, so that probes can return at once.
extern HIDDEN bool coinstr_is_disabled;

// Creates the trace if need be, and returns whether there is one.
bool coinstr_start_tracing(void);

static inline void coinstr_lock_process(void) {
  coinstr_lock(&coinstr_process.lock);
  PUBLISH(coinstr_process.times_locked, coinstr_process.times_locked + 1);
}

static inline void coinstr_unlock_process(void) {
  coinstr_unlock(&coinstr_process.lock);
}

static inline struct coinstr_trace_header *coinstr_header(void) {
  return coinstr_process.trace.header;
}

static inline void coinstr_count_loss(enum coinstr_loss loss, uint64_t count) {
  if (ACQUIRE(coinstr_process.state) == PROCESS_TRACING)
    ADD(coinstr_header()->lost[loss], count);
}

#endif
