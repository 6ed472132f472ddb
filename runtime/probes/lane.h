// A lane is all that one thread needs to trace without sharing anything. It lives in the trace,
// where a reader sees the part that the format describes.
#ifndef COINSTR_LANE_H
#define COINSTR_LANE_H

#include "base/table.h"
#include "trace_format.h"

struct free_list {
  void *head;
  uint32_t count;
};

// What the thread is about to resume or destroy.
struct handoff {
  uint64_t frame;
  uint32_t call_site; // 0 for a symmetric transfer.
  // How many more handoffs may reuse the last reading of the clock. Without a bound, coroutines
  // that only transfer to each other would never see time pass.
  int32_t reuses_left;
};

// The coroutine that last left the thread's stack. Its record may be another's by now.
struct departure {
  struct coinstr_coroutine_record *record;
  uint64_t creator_id;
  enum coinstr_event_kind how;
};

// A stretch in which parents and children pass control among themselves.
struct chain {
  uint64_t start_ns;
  struct coinstr_coroutine_record *outermost; // Of the running coroutines, if there are any.
  uint64_t oldest_born_ns;                    // Of the parents that were resumed.
  struct coinstr_coroutine_record *oldest;
  uint64_t oldest_id;
  uint32_t oldest_site;
  bool starts_directly; // The last child was started by a transfer, or inside await_suspend.
};

// A finding whose occurrence may go on growing.
struct ongoing {
  struct coinstr_finding_record *finding;
  uint64_t ns;
};

// What a slice that outlasts an epoch has done other than compute.
struct burden {
  uint64_t id;
  uint64_t mark_ns;
  uint64_t excused_ns; // Preempted, or spent on work that is not the slice's own.
  uint64_t slept_ns;
  struct ongoing stall;
  struct ongoing blocking;
};

struct paging {
  uint64_t major_faults;
  uint64_t blocks_read;
};

struct held_lock {
  uint64_t address;
  uint64_t owner_id;
  uint32_t kind;
  uint32_t site;     // Where its owner last began to suspend, or 0.
  uint32_t taken_in; // If an await_suspend took it, the owner's version then, made odd.
};

// The newest of the lane's tables of guard hits.
struct hit_table {
  union hit_slot *slots;
  uint32_t mask;
  uint32_t used;
  bool is_last; // There was no room for another.
};

enum { LANE_BURDENS = 8, LANE_HELD_LOCKS = 16 };

struct lane {
  struct coinstr_lane_record shared;

  // Read or written by most probes.
  struct coinstr_clock clock;
  uint64_t epoch_ns;
  uint64_t deadline_ns; // The epoch's end, or 0 to send the next probe down its slow path.
  struct coinstr_block_record *block;
  uint32_t fill_limit;
  uint32_t id_high; // The state that the block's events have set.
  uint32_t call_site;
  uint32_t totals_capacity;
  struct coinstr_totals_record **totals; // By site.
  struct coinstr_times *thread_run;
  uint64_t long_slice_ns;
  struct handoff handoff;
  struct departure last;
  struct chain chain;
  struct grave *graves;
  uint32_t held_count;
  struct table fiber_sites;
  struct hit_table hits;

  // By those that create and destroy.
  uint32_t notes_written;
  uint64_t next_id;
  uint64_t id_limit;
  struct free_list free_coroutines;
  struct free_list free_labels;
  struct table origins;

  // By slow paths.
  uint32_t index;
  uint64_t period_ns;
  struct paging paging; // When shared.usage was read.
  struct coinstr_thread_record *thread;
  struct table routes;
  struct coinstr_block_record *released_block;
  uint64_t released_sequence;
  struct lane *next_retired;
  bool is_retired;
  struct ongoing long_chain;
  uint64_t long_chain_start_ns;
  uint32_t burdens_made;
  struct burden burdens[LANE_BURDENS];
  struct held_lock held[LANE_HELD_LOCKS];
};

enum { LANE_BYTES = 8192 };

union lane_record {
  struct lane lane;
  char bytes[LANE_BYTES];
};

_Static_assert(sizeof(struct lane) <= COINSTR_LANE_NOTES_OFFSET, "the notes follow the lane");

#define THREAD_LOCAL __thread

// The thread's lane, unless it has none or a probe is using it. One test so covers a new thread,
// disabled tracing, and a probe reached from a signal handler while another was at work.
extern HIDDEN THREAD_LOCAL struct lane *coinstr_idle_lane;

// The thread's lane, if it has one, even while a probe is using it.
extern HIDDEN THREAD_LOCAL struct lane *coinstr_own_lane;

// Takes the lane for the length of a probe, or gives NULL. The fences are for signal handlers.
HOT struct lane *coinstr_enter(void) {
  struct lane *lane = coinstr_idle_lane;
  coinstr_idle_lane = NULL;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return lane;
}

HOT void coinstr_leave(struct lane *lane) {
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  coinstr_idle_lane = lane;
}

// For when coinstr_enter gave NULL. Gives the thread a lane, already entered, starting the trace
// if need be; or gives NULL if nothing can be traced here and now.
struct lane *coinstr_open_lane(void);

// Gives the thread its lane if it has none here but may be in a coroutine: in a forked child, or
// through another copy of the runtime.
void coinstr_recover_lane(void);

// Whether a signal handler has interrupted this thread in a probe.
bool coinstr_is_in_probe(void);

// Makes the thread's next probe read the clock.
void coinstr_forget_reading(void);

void coinstr_name_thread(struct lane *lane);

static inline struct coinstr_block_record *coinstr_spare_of(struct lane *lane) {
  return (struct coinstr_block_record *)((char *)lane + COINSTR_LANE_SPARE_OFFSET);
}

HOT struct coinstr_coroutine_record *coinstr_current(const struct lane *lane) {
  return (struct coinstr_coroutine_record *)lane->shared.current_address;
}

#endif
