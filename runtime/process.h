// The start and end of tracing, and the state that all threads share.
#ifndef COINSTR_PROCESS_H
#define COINSTR_PROCESS_H

#include "options.h"
#include "system.h"
#include "trace_format.h"

enum process_state {
  PROCESS_IDLE, // Nothing instrumented has run yet.
  PROCESS_TRACING,
  PROCESS_UNTRACED,
};

struct process {
  enum process_state state; // Publishes the header.
  struct coinstr_trace_header *header;
  struct options options;
  // Guards the file, the pools and every table that threads share. Only slow paths take it.
  __attribute__((aligned(64))) struct lock lock;
  uint32_t times_locked;
};

extern HIDDEN struct process coinstr_process;

// Creates the trace if need be, and returns whether there is one.
bool coinstr_start_tracing(void);

static inline void coinstr_lock_process(void) {
  coinstr_lock(&coinstr_process.lock);
  PUBLISH(coinstr_process.times_locked, coinstr_process.times_locked + 1);
}

static inline void coinstr_unlock_process(void) {
  coinstr_unlock(&coinstr_process.lock);
}

static inline void coinstr_count_loss(enum coinstr_loss loss, uint64_t count) {
  if (ACQUIRE(coinstr_process.state) == PROCESS_TRACING)
    ADD(coinstr_process.header->lost[loss], count);
}

#endif
