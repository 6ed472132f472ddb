#include "model/stacks.h"

#include "reader/names.h"

// How far a shared coroutine's own stack is repeated below each further waiter.
enum { MAX_SHARED_DEPTH = 64 };

enum ownership { OWNER_UNKNOWN, OWNER_LIBRARY, OWNER_USER };
enum mark { MARK_NONE, MARK_ABOVE_WANTED, MARK_WANTED };

struct stacks_index {
  GHashTable *frames;
  GHashTable *owners; // By site.
  struct stack_frame **by_coroutine;
};

static unsigned hash_frame(const void *key) {
  const struct stack_frame *frame = key;
  return (frame->outer ? frame->outer->index + 1 : 0) * 0x9e3779b1 + frame->site->index * 4 +
         frame->state;
}

static gboolean frames_equal(const void *a, const void *b) {
  const struct stack_frame *first = a, *second = b;
  return first->outer == second->outer && first->site == second->site &&
         first->state == second->state && first->is_guess == second->is_guess &&
         first->is_shared == second->is_shared;
}

static bool is_users(struct stacks_index *index, const struct site *site) {
  enum ownership owner = GPOINTER_TO_UINT(g_hash_table_lookup(index->owners, site));
  if (owner == OWNER_UNKNOWN) {
    owner = site_is_user_code(site) ? OWNER_USER : OWNER_LIBRARY;
    g_hash_table_insert(index->owners, (void *)site, GUINT_TO_POINTER(owner));
  }
  return owner == OWNER_USER;
}

static struct stack_frame *intern(struct stacks *stacks, const struct stack_frame *key) {
  struct stack_frame *frame = g_hash_table_lookup(stacks->index->frames, key);
  if (frame)
    return frame;
  frame = g_memdup2(key, sizeof *key);
  frame->is_user_code = is_users(stacks->index, frame->site);
  frame->has_user_code = frame->is_user_code || (frame->outer && frame->outer->has_user_code);
  frame->depth = frame->outer ? frame->outer->depth + 1 : 1;
  frame->index = stacks->frames->len;
  g_ptr_array_add(stacks->frames, frame);
  g_hash_table_add(stacks->index->frames, frame);
  return frame;
}

struct stack_frame *stacks_intern(struct stacks *stacks, struct stack_frame *outer,
                                  const struct site *site, enum coinstr_state state,
                                  bool is_guess) {
  return intern(stacks, &(struct stack_frame){
                            .site = site, .outer = outer, .state = state, .is_guess = is_guess});
}

static void keep_oldest(const struct live_coroutine **oldest, const struct live_coroutine *other) {
  if (!*oldest || other->since_ns < (*oldest)->since_ns)
    *oldest = other;
}

static void end_stack(struct stack_frame *frame, const struct live_coroutine *innermost,
                      uint64_t bytes) {
  frame->stacks++;
  frame->bytes += bytes;
  keep_oldest(&frame->oldest_innermost, innermost);
}

static void end_in_shared(struct stacks *stacks, const struct live_coroutine *waiter,
                          const struct live_coroutine *shared, uint64_t bytes) {
  struct stack_frame *frame = stacks_frame_of(stacks, waiter);
  for (unsigned depth = 1;; depth++, waiter = shared, shared = shared->awaited) {
    frame = intern(stacks, &(struct stack_frame){.site = shared->site,
                                                 .outer = frame,
                                                 .state = shared->state,
                                                 .is_guess = live_edge_is_guess(waiter, shared),
                                                 .is_shared = true});
    keep_oldest(&frame->oldest, shared);
    if (!shared->awaited || depth == MAX_SHARED_DEPTH)
      break;
  }
  end_stack(frame, shared, bytes);
}

// `bytes` are of the frames above that no stack has yet counted.
static void visit(struct stacks *stacks, const struct live_coroutine *coroutine, uint64_t *bytes) {
  struct stack_frame *outer = coroutine->waiter ? stacks_frame_of(stacks, coroutine->waiter) : NULL;
  struct stack_frame *frame =
      stacks_intern(stacks, outer, coroutine->site, coroutine->state, coroutine->waiter_is_guess);
  stacks->index->by_coroutine[coroutine - stacks->live->coroutines] = frame;
  frame->coroutines++;
  frame->own_bytes += live_bytes(coroutine);
  keep_oldest(&frame->oldest, coroutine);
  *bytes += live_bytes(coroutine);
  if (!coroutine->awaited) {
    end_stack(frame, coroutine, *bytes);
    *bytes = 0;
  }
  FOR_EACH_AWAITED (awaited, coroutine) {
    if (awaited->waiter != coroutine) {
      end_in_shared(stacks, coroutine, awaited, *bytes);
      *bytes = 0;
    }
  }
}

// In pre-order, by the links alone: a chain may be far deeper than the native stack.
static const struct live_coroutine *next_in_tree(const struct live_coroutine *coroutine) {
  if (coroutine->awaited && coroutine->awaited->waiter == coroutine)
    return coroutine->awaited;
  for (; coroutine->waiter; coroutine = coroutine->waiter)
    if (coroutine->sibling && coroutine->sibling->waiter == coroutine->waiter)
      return coroutine->sibling;
  return NULL;
}

static int compare_groups(const void *a, const void *b) {
  const struct stack_frame *first = *(void *const *)a, *second = *(void *const *)b;
  if (first->state != second->state)
    return first->state < second->state ? -1 : 1;
  if (first->has_user_code != second->has_user_code)
    return first->has_user_code ? -1 : 1;
  if (first->stacks != second->stacks)
    return first->stacks > second->stacks ? -1 : 1;
  uint64_t since = first->oldest_innermost->since_ns, other = second->oldest_innermost->since_ns;
  return (since > other) - (since < other);
}

// Marks the wanted coroutines and those above them. The walk then hands WANTED down.
static uint8_t *mark_wanted(const struct live *live, coroutine_test *wants, void *data) {
  uint8_t *marks = g_new0(uint8_t, live->count);
  for (uint32_t i = 0; i < live->count; i++) {
    if (wants && !wants(&live->coroutines[i], data))
      continue;
    marks[i] = MARK_WANTED;
    const struct live_coroutine *above = wants ? live->coroutines[i].waiter : NULL;
    for (; above && !marks[above - live->coroutines]; above = above->waiter)
      marks[above - live->coroutines] = MARK_ABOVE_WANTED;
  }
  return marks;
}

static void visit_tree(struct stacks *stacks, const struct live_coroutine *root, uint8_t *marks) {
  const struct live_coroutine *all = stacks->live->coroutines;
  uint64_t bytes = 0;
  for (const struct live_coroutine *at = root; at; at = next_in_tree(at)) {
    if (at->waiter && marks[at->waiter - all] == MARK_WANTED)
      marks[at - all] = MARK_WANTED;
    if (marks[at - all])
      visit(stacks, at, &bytes);
  }
}

struct stacks *stacks_new(const struct live *live) {
  return stacks_new_through(live, NULL, NULL);
}

struct stacks *stacks_new_through(const struct live *live, coroutine_test *wants, void *data) {
  struct stacks *stacks = g_new(struct stacks, 1);
  *stacks = (struct stacks){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(), live,
                            g_new(struct stacks_index, 1)};
  *stacks->index = (struct stacks_index){g_hash_table_new(hash_frame, frames_equal),
                                         g_hash_table_new(NULL, NULL),
                                         g_new0(struct stack_frame *, live->count)};
  g_autofree uint8_t *marks = mark_wanted(live, wants, data);
  for (uint32_t i = 0; i < live->count; i++)
    if (!live->coroutines[i].waiter && marks[i])
      visit_tree(stacks, &live->coroutines[i], marks);
  for (unsigned i = 0; i < stacks->frames->len; i++)
    if (((struct stack_frame *)stacks->frames->pdata[i])->stacks)
      g_ptr_array_add(stacks->groups, stacks->frames->pdata[i]);
  g_ptr_array_sort(stacks->groups, compare_groups);
  return stacks;
}

void stacks_free(struct stacks *stacks) {
  if (!stacks)
    return;
  g_hash_table_unref(stacks->index->frames);
  g_hash_table_unref(stacks->index->owners);
  g_free(stacks->index->by_coroutine);
  g_free(stacks->index);
  g_ptr_array_unref(stacks->groups);
  g_ptr_array_unref(stacks->frames);
  g_free(stacks);
}

struct stack_frame *stacks_frame_of(const struct stacks *stacks,
                                    const struct live_coroutine *coroutine) {
  return stacks->index->by_coroutine[coroutine - stacks->live->coroutines];
}

static int compare_growth(const void *a, const void *b) {
  const struct stack_frame *first = *(void *const *)a, *second = *(void *const *)b;
  uint64_t growth = first->stacks - first->earlier_stacks;
  uint64_t other = second->stacks - second->earlier_stacks;
  return (growth < other) - (growth > other);
}

// A site keeps its index for as long as the process lives.
unsigned stacks_compare(struct stacks *stacks, const struct stacks *earlier) {
  g_autofree struct stack_frame **same = g_new(struct stack_frame *, earlier->frames->len);
  unsigned shrunk = 0;
  for (unsigned i = 0; i < earlier->frames->len; i++) {
    const struct stack_frame *old = earlier->frames->pdata[i];
    same[i] = intern(
        stacks, &(struct stack_frame){.site = trace_site(stacks->live->trace, old->site->index),
                                      .outer = old->outer ? same[old->outer->index] : NULL,
                                      .state = old->state,
                                      .is_guess = old->is_guess,
                                      .is_shared = old->is_shared});
    same[i]->earlier_stacks = old->stacks;
    same[i]->earlier_bytes = old->bytes;
    shrunk += same[i]->stacks < old->stacks;
  }
  unsigned grown = 0;
  for (unsigned i = 0; i < stacks->groups->len; i++) {
    struct stack_frame *group = stacks->groups->pdata[i];
    if (group->stacks > group->earlier_stacks)
      stacks->groups->pdata[grown++] = group;
  }
  g_ptr_array_set_size(stacks->groups, (int)grown);
  g_ptr_array_sort(stacks->groups, compare_growth);
  return shrunk;
}

const struct stack_frame *stack_unfolded(const struct stack_frame *frame) {
  while (frame && frame->has_user_code && !frame->is_user_code)
    frame = frame->outer;
  return frame;
}

const struct stack_frame *stack_next_unfolded(const struct stack_frame *frame) {
  bool only_library_is_left = frame->has_user_code && frame->outer && !frame->outer->has_user_code;
  return only_library_is_left ? NULL : stack_unfolded(frame->outer);
}
