// Private, consistent copies of a trace's sites, coroutines, thread states and threads.
#ifndef COINSTR_READER_RECORDS_H
#define COINSTR_READER_RECORDS_H

#include "reader/trace.h"

// Its strings are valid UTF-8, and "" where unknown.
struct site {
  uint32_t index; // At most trace_count(SITES). 0 for the unknown site, whose kind is 0 too.
  enum coinstr_site_kind kind;
  const struct site *entry; // Never NULL. An ENTRY's is itself, a CALL's the unknown site.
  const char *function;
  const char *file;
  const char *awaiter;
  uint32_t line;
  uint32_t column;
  uint32_t ordinal;
  uint32_t frame_bytes; // ENTRY only, as is promise_offset.
  uint32_t promise_offset;
};

// Never NULL: a bad index gives the unknown site. It lasts as long as the trace.
const struct site *trace_site(struct trace *trace, uint32_t index);

// Copies a record that no write overlapped. False if it is free or missing. The version is odd in
// the copy only if the writer died or is stopped halfway, so that fields may be of either state.
bool trace_coroutine(const struct trace *trace, uint32_t index,
                     struct coinstr_coroutine_record *copy);

static inline enum coinstr_state coroutine_state(const struct coinstr_coroutine_record *coroutine) {
  return (enum coinstr_state)(coroutine->status & COINSTR_STATE_MASK);
}

// Whether the optimiser has turned its frame into local variables.
static inline bool coroutine_is_dissolved(const struct coinstr_coroutine_record *coroutine) {
  return coroutine->frame_address == COINSTR_NO_FRAME;
}

static inline enum coinstr_state position_state(uint32_t position) {
  return (enum coinstr_state)(position >> COINSTR_POSITION_STATE_SHIFT & COINSTR_STATE_MASK);
}

static inline uint32_t position_site(uint32_t position) {
  return position & COINSTR_SITE_MASK;
}

// Whether it came from the parent, through fork.
bool coroutine_is_inherited(const struct trace *trace,
                            const struct coinstr_coroutine_record *coroutine);

// Valid UTF-8 that lasts as long as the trace, or NULL. Equal labels are one pointer.
const char *coroutine_label(struct trace *trace, const struct coinstr_coroutine_record *coroutine);

// The return addresses of an origin, innermost first. Gives how many it stored.
unsigned trace_origin(const struct trace *trace, uint32_t origin, uint64_t *addresses,
                      unsigned capacity);

// False if it is missing. Its thread may have ended.
bool trace_thread_state(const struct trace *trace, uint32_t index,
                        struct coinstr_thread_state_record *copy);

// False if it is missing, unused or being overwritten.
bool trace_ending(const struct trace *trace, uint32_t index, struct coinstr_ending_record *copy);

// A thread's name by tid: valid UTF-8 that lasts as long as the trace, "" if it is unknown. While
// the thread runs this is its present name.
const char *trace_thread_name(struct trace *trace, uint32_t tid);

// A slice that has not ended, and so is in no totals yet.
struct open_slice {
  uint32_t thread_state;
  uint32_t depth; // 0 for the innermost of its thread state.
  uint32_t index; // Of the coroutine's record.
  struct coinstr_coroutine_record coroutine;
  uint64_t run_ns; // Until trace_now, without the slices nested in it.
};

// Of struct open_slice, by thread state and then depth.
GArray *trace_open_slices(struct trace *trace);

#endif
