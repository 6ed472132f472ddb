// Turns a trace's history into intervals: slices, waits, and who awaited whom meanwhile. It takes
// memory for the coroutines that are live at one time, and not for the events.
#ifndef COINSTR_MODEL_REPLAY_H
#define COINSTR_MODEL_REPLAY_H

#include "model/live.h"

// Views follow awaiters no further than this, which also ends a cycle in a damaged trace.
enum { REPLAY_MAX_DEPTH = 128 };

// The part of a history to show.
struct selection {
  uint64_t from_ns;
  uint64_t to_ns;
  uint64_t id;      // One coroutine and all that it creates, or 0.
  const char *text; // For site_matches on each function, or NULL.
};

static inline bool selection_is_all(const struct selection *selection) {
  return !selection->from_ns && selection->to_ns == UINT64_MAX && !selection->id &&
         !selection->text;
}

// Its address may stand for another coroutine once it is destroyed.
struct replayed {
  uint64_t id;
  const struct site *site; // Where it waits, or where its slice began.
  const char *label;
  uint64_t wait;     // A number that no other wait has; 0 unless it is known to be suspended.
  uint64_t since_ns; // When that wait began, or else when the part that is shown does.
  bool is_selected;

  // The rest is private.
  bool is_in_family;
  bool awaits_known;
  bool joins;
  bool has_ended;
  bool left_a_slice;
  uint32_t tid;
  uint32_t thread_state;
  uint32_t children; // That have not ended.
  struct replayed *awaiter;
  uint64_t awaiter_wait;
  struct replayed *awaited; // The last that it awaited.
  struct replayed *creator;
  uint64_t creator_id;
  uint64_t started_id;

  uint64_t view_state[]; // The visitor's, zeros at first.
};

// The coroutine that awaits this one now, or NULL. Its `site` is where it does so.
struct replayed *replayed_awaiter(const struct replayed *coroutine);

struct slice {
  struct replayed *coroutine;
  const struct slice *outer; // The slice in which it is nested, or NULL.
  const struct site *site;   // Where it began.
  uint64_t start_ns;
  uint64_t hop; // The number of the wait before it, if that began on another thread.
  uint32_t hop_from_tid;
  uint32_t tid;
  uint32_t depth;
  // Known once it has ended.
  bool may_hop;                // It ends in a wait at a site that has hops.
  const struct site *end_site; // NULL if it was cut off.
  uint64_t end_ns;
  uint64_t run_ns;
};

enum wait_end { WAIT_RESUMED, WAIT_CANCELLED, WAIT_OPEN };

struct wait {
  struct replayed *coroutine; // Still as it was during the wait.
  uint64_t end_ns;
  enum wait_end how;
  bool hops;
};

// Any of the functions may be NULL. The slices of a thread begin and end in order. An awaiter's
// wait ends after that of the coroutine that it awaits, unless it gives up.
struct replay_visitor {
  size_t view_state_size;
  void (*slice_began)(void *view, const struct slice *slice);
  void (*slice_ended)(void *view, const struct slice *slice);
  void (*wait_ended)(void *view, const struct wait *wait);
  void (*coroutine_ended)(void *view, struct replayed *coroutine); // Finished, or destroyed.
  // How many of a function's coroutines are live, or of all functions' for NULL.
  void (*live_changed)(void *view, const struct site *function, uint64_t time_ns, uint64_t count);
};

// What the history covers, within the selection.
struct replay_span {
  uint64_t first_ns;
  uint64_t end_ns;
};

struct replay;

// Reads the history once, to learn what a single pass could not know in time. The trace must not
// be that of a running process: take a snapshot. `live` must outlive the result. `progress` gets
// fractions from 0 to 1, over this and replay_run.
struct replay *replay_new(const struct live *live, const struct selection *selection,
                          void (*progress)(double fraction));
void replay_free(struct replay *replay);
typedef struct replay Replay; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)

struct replay_span replay_span(const struct replay *replay);

// Gives the number of slices and waits that were selected.
uint64_t replay_run(struct replay *replay, const struct replay_visitor *visitor, void *view);

#endif
