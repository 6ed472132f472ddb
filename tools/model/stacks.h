// Async stacks: paths through the await graph, from an innermost await to a root.
#ifndef COINSTR_MODEL_STACKS_H
#define COINSTR_MODEL_STACKS_H

#include "model/live.h"

// A frame stands for the stack from it outwards, and equal stacks are one pointer. So frames form
// a forest, in which each counts the coroutines that it stands for.
struct stack_frame {
  const struct site *site;
  struct stack_frame *outer; // NULL for a root.
  enum coinstr_state state;
  bool is_guess;       // That `outer` awaits it is a guess.
  bool is_recorded;    // Of a stored finding, whose outer frames are creators and not waiters.
  bool is_user_code;   // Otherwise a library's.
  bool has_user_code;  // It is, or an outer frame is.
  bool is_shared;      // Its coroutines are counted in the stack of their first waiter.
  uint32_t depth;      // 1 for a root.
  uint32_t index;      // In `frames`, where an outer frame comes before an inner one.
  uint64_t coroutines; // Those that stand here.
  uint64_t own_bytes;
  const struct live_coroutine *oldest; // In its state for the longest.
  // The group of stacks whose innermost frame this is.
  uint64_t stacks;
  uint64_t bytes; // Of their frames. One that is in several stacks counts in only one.
  const struct live_coroutine *oldest_innermost;
  uint64_t earlier_stacks; // Set by stacks_compare.
  uint64_t earlier_bytes;
};

struct stacks {
  GPtrArray *frames; // Of struct stack_frame.
  GPtrArray *groups; // The frames at which stacks end: running ones first, then the most stacks.
  const struct live *live;
  struct stacks_index *index;
};

// `live` must outlive the result.
struct stacks *stacks_new(const struct live *live);
// Only the stacks that hold a coroutine which `wants` accepts.
typedef bool coroutine_test(const struct live_coroutine *coroutine, void *data);
struct stacks *stacks_new_through(const struct live *live, coroutine_test *wants, void *data);
void stacks_free(struct stacks *stacks);
typedef struct stacks Stacks; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stacks, stacks_free)

// The stack from this coroutine outwards, through each one's first waiter. NULL if it is in none
// of these stacks.
struct stack_frame *stacks_frame_of(const struct stacks *stacks,
                                    const struct live_coroutine *coroutine);

// The frame for a stack that is known only by its sites; build it from the root inwards.
struct stack_frame *stacks_intern(struct stacks *stacks, struct stack_frame *outer,
                                  const struct site *site, enum coinstr_state state, bool is_guess);

// Notes the counts of `earlier`, of the same process, and leaves in `groups` those that have grown,
// the most first. Gives how many groups have shrunk.
unsigned stacks_compare(struct stacks *stacks, const struct stacks *earlier);

// The frame itself or the nearest outer one that shows once library frames fold into the user's
// line that awaits them; NULL past the last. A stack with no user code in it shows whole.
//
//   for (f = stack_unfolded(innermost); f; f = stack_next_unfolded(f))
const struct stack_frame *stack_unfolded(const struct stack_frame *frame);
const struct stack_frame *stack_next_unfolded(const struct stack_frame *frame);

#endif
