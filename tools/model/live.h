// The live coroutines of a trace, and who awaits whom. The edges form no cycle.
#ifndef COINSTR_MODEL_LIVE_H
#define COINSTR_MODEL_LIVE_H

#include "reader/records.h"

struct live_coroutine {
  uint64_t id;
  uint64_t creator_id; // 0 for a thread's own stack.
  uint64_t born_ns;
  uint64_t since_ns; // When it came into its state.
  uint64_t frame_address;
  uint64_t words[2];              // The record's `awaited`, while suspended. Never to be shown.
  const struct site *site;        // Where it stands, or where its slice began.
  const struct site *function;    // Its ENTRY.
  const char *label;              // Or NULL.
  struct live_coroutine *creator; // NULL unless that is still live.
  struct live_coroutine *waiter;  // Who awaits it; of several, the one called its first.
  struct live_coroutine *awaited; // The first that it awaits: see live_next_awaited.
  struct live_coroutine *sibling;
  uint32_t record; // For trace_coroutine.
  uint32_t tid;
  uint32_t origin;
  uint8_t state;         // enum coinstr_state
  bool is_fiber : 1;     // `words` are a program counter and a stack pointer.
  bool is_inherited : 1; // It came through fork.
  bool is_elided : 1;    // Its frame lies inside its creator's, or the optimiser has dissolved it.
  bool is_torn : 1;      // Its process died or stopped in the middle of changing its record.
  bool waiter_is_guess : 1; // No awaiter points at it: `waiter` created or started it.
  bool awaits_child : 1;    // The runtime saw its awaiter point at a frame.
  bool awaits_gone : 1;     // It awaits a coroutine that has been destroyed: see live_gone_ending.
};

struct live {
  struct trace *trace;
  struct live_coroutine *coroutines; // In no order.
  uint32_t count;
  uint64_t bytes;      // The sum of live_bytes.
  GHashTable *endings; // Private.
};

// In time linear in their number. A running process changes meanwhile: each coroutine is read
// whole, but not all at one moment.
struct live *live_new(struct trace *trace);
void live_free(struct live *live);
typedef struct live Live; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Live, live_free)

static inline struct live_coroutine *live_next_awaited(const struct live_coroutine *waiter,
                                                       const struct live_coroutine *awaited) {
  return awaited->waiter == waiter ? awaited->sibling : NULL;
}

// What it adds to the program's memory.
static inline uint32_t live_bytes(const struct live_coroutine *coroutine) {
  return coroutine->is_elided ? 0 : coroutine->function->frame_bytes;
}

#define FOR_EACH_AWAITED(each, waiter)                                                             \
  for (struct live_coroutine *each = (waiter)->awaited; each;                                      \
       each = live_next_awaited(waiter, each))

static inline bool live_edge_is_guess(const struct live_coroutine *waiter,
                                      const struct live_coroutine *awaited) {
  return awaited->waiter == waiter && awaited->waiter_is_guess;
}

// What is known of the destroyed coroutine that it awaits, or NULL.
const struct coinstr_ending_record *live_gone_ending(const struct live *live,
                                                     const struct live_coroutine *waiter);

// Reads its record again.
bool live_is_unchanged(const struct live *live, const struct live_coroutine *coroutine);

// By a linear search. NULL if it is not live.
const struct live_coroutine *live_find(const struct live *live, uint64_t id);

// "running", "suspended" or "finished".
const char *state_name(enum coinstr_state state);

#endif
