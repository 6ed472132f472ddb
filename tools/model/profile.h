// Figures by async stack and label, of any number of traces. Stacks come from the history and the
// live coroutines. What the history no longer holds stands under one root of its own, so that
// each site and function adds up to its totals exactly.
#ifndef COINSTR_MODEL_PROFILE_H
#define COINSTR_MODEL_PROFILE_H

#include "model/replay.h"
#include "model/totals.h"

enum profile_value {
  PROFILE_RUN,
  PROFILE_SUSPENDED, // Of waits that were resumed.
  PROFILE_RESUMES,
  PROFILE_HOPS,
  // Suspended time within the history, of cancelled and unfinished waits too, less that of the
  // stacks further in. So a request's wait counts once, at its innermost await.
  PROFILE_WAITING,
  PROFILE_LIVE,
  PROFILE_LIVE_BYTES,
  PROFILE_VALUE_COUNT
};

// Stands for the stack from it outwards.
struct profile_frame {
  struct profile_frame *outer;
  const struct site *site; // In the totals, or one that only has a name, such as "[no history]".
  uint32_t index;          // In `frames`, where an outer frame comes before an inner one.
  uint32_t depth;
  uint64_t waiting_ns; // PROFILE_WAITING here and further in, once the profile is finished.
  struct profile_sample *last_sample;
};

struct profile_sample {
  struct profile_frame *frame;
  const char *label; // Or NULL.
  uint64_t values[PROFILE_VALUE_COUNT];
};

struct profile {
  GPtrArray *frames;
  GPtrArray *samples;
  struct profile_index *index;
};

// With anything less than all selected, a profile has only that part of the history.
struct profile *profile_new(const struct totals *totals, const struct selection *selection);
void profile_free(struct profile *profile);
typedef struct profile Profile; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

// Adds a trace that is already in the totals. `also`, unless NULL, is given `view` and each slice.
uint64_t profile_add(struct profile *profile, const struct live *live, struct replay *replay,
                     void (*also)(void *view, const struct slice *slice), void *view);

void profile_finish(struct profile *profile);

#endif
