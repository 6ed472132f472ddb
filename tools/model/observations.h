// What only a look at the running process can tell: how a thread has spent the time since its last
// probe, and in which system call. A watcher keeps it in the trace's watcher data.
#ifndef COINSTR_MODEL_OBSERVATIONS_H
#define COINSTR_MODEL_OBSERVATIONS_H

#include "native/symbols.h"
#include "reader/records.h"

// All zeros if none was seen.
struct blocking_call {
  const char *name; // Interned.
  GArray *frames;   // Of struct native_frame.
  uint64_t seen_ns; // For how long the thread was seen in it.
};

void blocking_call_assign(struct blocking_call *to, const struct blocking_call *from);
void blocking_call_clear(struct blocking_call *call);

// The time since a thread's last probe, which left it in a slice or in an await_suspend.
struct gap {
  uint32_t tid;
  uint32_t site; // Where the slice began, or whose await_suspend it is.
  uint64_t id;
  bool is_suspending;
  uint64_t since_ns;
  uint64_t busy_ns; // All but the time in which it was preempted.
  uint64_t slept_ns;
  struct blocking_call call;
};

// Fills in all but the durations and the call. False if the thread is in no coroutine.
bool gap_read(const struct trace *trace, const struct coinstr_thread_state_record *state,
              struct gap *gap);

// Raises the durations to what they are by trace_now. They stay if the thread has ended.
void gap_measure(struct trace *trace, const struct coinstr_thread_state_record *state,
                 struct gap *gap);

struct observations {
  GArray *gaps;      // Of struct gap.
  GHashTable *calls; // Of struct blocking_call, by the index of a finding's record.
  // When each coroutine was first seen to await a frame that had gone without a note, by its ID.
  GHashTable *orphans;
};

struct orphan {
  uint64_t id;
  uint64_t since_ns; // When it suspended.
  uint64_t seen_ns;
};

struct observations *observations_new(void);
void observations_free(struct observations *observations);
typedef struct observations Observations; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observations, observations_free)

// Those in the watcher data; or else the gaps as they are now, with no calls.
struct observations *observations_of(struct trace *trace);

// Keeps the call that was seen for longer.
void observations_add_call(struct observations *observations, uint32_t finding,
                           const struct blocking_call *call);

// The watcher data. Reading it gives NULL unless it is a JSON object. Use free.
char *observations_to_json(const struct observations *observations);
struct observations *observations_from_json(const char *text);

#endif
