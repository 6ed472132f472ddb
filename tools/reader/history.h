// Decodes the history of all threads as one stream, in time order. Events of one thread keep
// their order, and a resume comes after its suspend.
#ifndef COINSTR_READER_HISTORY_H
#define COINSTR_READER_HISTORY_H

#include "reader/trace.h"

// The running coroutines of a thread form a stack.
enum event_kind {
  EVENT_CREATE,  // Pushes. Its site is the function's ENTRY.
  EVENT_RESUME,  // Pushes.
  EVENT_SUSPEND, // Pops.
  EVENT_DECLINE, // Takes back the suspend before it: pushes, except at a FINAL site.
  EVENT_FINISH,  // Pops. A final suspend is this one event.
  EVENT_DESTROY, // Its site is where the coroutine stood.
  EVENT_ENTER,   // The running coroutine entered the function of `guard`.
};

struct event {
  uint64_t time_ns;
  uint64_t id;
  // Who created, resumed or destroyed it: the coroutine that was running on the thread, or the
  // one that transferred to it. 0 for a thread's own stack, and for other kinds.
  uint64_t by_id;
  uint64_t awaited_id; // SUSPEND: the coroutine that it awaits, where that is known.
  const char *label; // Valid UTF-8 or NULL. Equal labels are one pointer, while the history lasts.
  enum event_kind kind;
  uint32_t site;      // At most trace_count(SITES). ENTER: where the slice began.
  uint32_t call_site; // RESUME and DESTROY: the call that did it, or 0.
  uint32_t guard;
  uint32_t tid;
  uint32_t thread;       // An index of THREADS, unchecked.
  uint32_t thread_state; // From 1 to trace_count(THREAD_STATES).
  uint32_t depth;        // How many running coroutines it is nested in.
  bool by_transfer;
  // The thread state's first event, a new thread's, or the first after overwritten ones. The slices
  // that were open in the thread state are void; history_stack gives those that are open now.
  bool restarts;
};

// A running coroutine.
struct history_frame {
  uint64_t id;
  const char *label;
  uint32_t site; // Where its slice began.
};

struct history;

// Takes the events up to trace_now. Open another for a second pass; a running process may have
// overwritten more by then.
struct history *history_open(struct trace *trace);
void history_close(struct history *history);
typedef struct history History; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_close)

// NULL at the end. The event is valid until the next call.
const struct event *history_next(struct history *history);

// The stack of the last event's thread state after that event, outermost first.
const struct history_frame *history_stack(const struct history *history, uint32_t *depth);

// From 0 to 1.
double history_progress(const struct history *history);
// Events passed over so far: damaged, or overwritten since history_open.
uint64_t history_skipped(const struct history *history);

struct history_counts {
  uint64_t events; // Now in the trace.
  uint64_t overwritten;
  uint64_t lost;
};

// Reads no events, so it takes the same time for any history.
struct history_counts history_count(const struct trace *trace);

// "create", "resume" and so on.
const char *event_kind_name(enum event_kind kind);

#endif
