// The state that all threads share.
//
// The static runtime may be linked into several libraries, which come and go. So nothing that must
// outlast a call is kept in a static variable: it is here, in one mapping that every copy uses.
#ifndef COINSTR_SHARED_H
#define COINSTR_SHARED_H

#include "abi/trace_format.h"
#include "base/options.h"
#include "base/system.h"

enum process_state {
  PROCESS_IDLE, // Nothing instrumented has run yet.
  PROCESS_TRACING,
  PROCESS_UNTRACED,
};

struct shared {
  enum process_state state; // Publishes the trace.
  struct options options;
  char directory[PATH_MAX]; // To which a relative `output` refers.
  struct file_identity standard_error;
  uint64_t loaded_ns;  // CLOCK_REALTIME.
  uint32_t copies;     // Of the runtime, now loaded.
  bool has_had_copies; // More than one, at once or in turn.
  // Stands for every coroutine that is not traced. It looks free, and is never written.
  struct coinstr_coroutine_record untraced;

  // Each array below is the state of the file of that name, which alone knows its type.
  // A forked child keeps these,
  _Alignas(64) uint64_t lock[4];
  uint64_t strings[2], sites[2], origins[2], modules[2], coroutine_ids[1], thread_serials[1];
  uint64_t fork[12], freed_frames[1], fiber_registry[7], fiber_switch[1], guard_records[3];
  // and starts these afresh, from all zeros.
  struct {
    struct coinstr_trace_header *header;
    uint64_t trace_file[PATH_MAX / 8 + 8], pools[2 * COINSTR_POOL_COUNT + 1], free_lists[2];
    uint64_t history[4], totals[2], findings[2], locks[768], threads[2];
  } trace;
};

extern HIDDEN struct shared *coinstr_shared;

// Set at load time if this process will never be traced, so that probes can return at once.
extern HIDDEN bool coinstr_is_disabled;

static inline bool coinstr_is_tracing(void) {
  return ACQUIRE(coinstr_shared->state) == PROCESS_TRACING;
}

static inline struct coinstr_trace_header *coinstr_header(void) {
  return coinstr_shared->trace.header;
}

static inline void coinstr_count_loss(enum coinstr_loss loss, uint64_t count) {
  if (coinstr_is_tracing())
    ADD(coinstr_header()->lost[loss], count);
}

#endif
