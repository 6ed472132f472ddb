#include "model/activity.h"

#include "native/threads.h"
#include "native/unwind.h"

static bool has_moved_on(const struct live *live, uint32_t index,
                         const struct coinstr_thread_state_record *state) {
  struct coinstr_thread_state_record now;
  return !trace_thread_state(live->trace, index, &now) || now.now_ns != state->now_ns ||
         now.current_address != state->current_address ||
         now.suspending_site != state->suspending_site;
}

// The thread runs on meanwhile, so what was read counts only if it is where it was.
static void look_at_thread(const struct live *live, struct symbols *symbols, uint32_t state_index,
                           const struct coinstr_thread_state_record *state,
                           struct activity *activity) {
  int pid = trace_live_pid(live->trace);
  struct thread_call call, again;
  enum thread_activity seen = pid ? thread_read_call(pid, state->tid, &call) : THREAD_UNKNOWN;
  activity->was_refused = seen == THREAD_REFUSED;
  if (seen != THREAD_IN_SYSCALL || has_moved_on(live, state_index, state) ||
      !live_is_unchanged(live, activity->coroutine))
    return;
  activity->syscall = call.name;
  g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
  unwind_addresses(symbols, call.pc, call.sp, addresses);
  if (thread_read_call(pid, state->tid, &again) == THREAD_IN_SYSCALL && again.sp == call.sp &&
      again.pc == call.pc && !has_moved_on(live, state_index, state))
    activity->native_stack = symbols_of_addresses(symbols, addresses);
}

static void clear_activity(void *activity) {
  g_clear_pointer(&((struct activity *)activity)->native_stack, g_array_unref);
}

struct survey {
  const struct live *live;
  struct symbols *symbols;
  GHashTable *unlisted; // By ID: coroutines that may be active, and are not yet in the list.
  GArray *activities;
};

static struct activity *add(struct survey *survey, uint64_t id, uint64_t inner_id) {
  struct activity activity = {.coroutine =
                                  g_hash_table_lookup(survey->unlisted, GSIZE_TO_POINTER(id)),
                              .inner_id = inner_id};
  if (!activity.coroutine)
    return NULL;
  g_hash_table_remove(survey->unlisted, GSIZE_TO_POINTER(id));
  g_array_append_val(survey->activities, activity);
  return &g_array_index(survey->activities, struct activity, survey->activities->len - 1);
}

// Gives the slice after the thread state's last.
static const struct open_slice *add_state(struct survey *survey, uint32_t index,
                                          const struct open_slice *slice,
                                          const struct open_slice *end) {
  struct coinstr_thread_state_record state = {0};
  trace_thread_state(survey->live->trace, index, &state);
  uint64_t inner_id = state.suspending_site ? state.suspending_id : 0;
  struct activity *activity = inner_id ? add(survey, inner_id, 0) : NULL;
  if (activity)
    look_at_thread(survey->live, survey->symbols, index, &state, activity);
  else
    inner_id = 0;
  for (; slice != end && slice->thread_state == index; inner_id = slice++->coroutine.id) {
    activity = add(survey, slice->coroutine.id, inner_id);
    if (activity && !inner_id &&
        trace_index_at(survey->live->trace, COINSTR_POOL_COROUTINES, state.current_address) ==
            slice->index)
      look_at_thread(survey->live, survey->symbols, index, &state, activity);
  }
  return slice;
}

static GHashTable *find_candidates(const struct live *live) {
  g_autoptr(GHashTable) suspending = g_hash_table_new(NULL, NULL);
  struct coinstr_thread_state_record state;
  for (uint32_t i = 1; i <= trace_count(live->trace, COINSTR_POOL_THREAD_STATES); i++)
    if (trace_thread_state(live->trace, i, &state) && state.suspending_site)
      g_hash_table_add(suspending, GSIZE_TO_POINTER(state.suspending_id));
  GHashTable *candidates = g_hash_table_new(NULL, NULL);
  for (uint32_t i = 0; i < live->count; i++) {
    const struct live_coroutine *coroutine = &live->coroutines[i];
    void *id = GSIZE_TO_POINTER(coroutine->id);
    if (coroutine->state == COINSTR_STATE_RUNNING || g_hash_table_contains(suspending, id))
      g_hash_table_insert(candidates, id, (void *)coroutine);
  }
  return candidates;
}

GArray *activities_new(const struct live *live, struct symbols *symbols) {
  g_autoptr(GHashTable) unlisted = find_candidates(live);
  struct survey survey = {live, symbols, unlisted,
                          g_array_new(false, false, sizeof(struct activity))};
  g_array_set_clear_func(survey.activities, clear_activity);
  g_autoptr(GArray) slices = trace_open_slices(live->trace);
  const struct open_slice *slice = (const void *)slices->data;
  const struct open_slice *end = slice ? slice + slices->len : NULL;
  for (uint32_t i = 1; i <= trace_count(live->trace, COINSTR_POOL_THREAD_STATES); i++)
    slice = add_state(&survey, i, slice, end);
  // Those that have suspended since they were read.
  for (uint32_t i = 0; i < live->count && g_hash_table_size(unlisted); i++)
    if (live->coroutines[i].state == COINSTR_STATE_RUNNING)
      add(&survey, live->coroutines[i].id, 0);
  return survey.activities;
}

GArray *fiber_addresses(const struct live *live, struct symbols *symbols,
                        const struct live_coroutine *fiber) {
  GArray *addresses = g_array_new(false, false, sizeof(uint64_t));
  if (!fiber->is_fiber || !fiber->words[0] || fiber->is_torn)
    return addresses;
  unwind_fiber(symbols, fiber->words[0], fiber->words[1], addresses);
  if (!live_is_unchanged(live, fiber) || addresses->len == 0) {
    g_array_set_size(addresses, 1);
    g_array_index(addresses, uint64_t, 0) = fiber->words[0] - 1;
  }
  return addresses;
}

GArray *fiber_stack(const struct live *live, struct symbols *symbols,
                    const struct live_coroutine *fiber) {
  g_autoptr(GArray) addresses = fiber_addresses(live, symbols, fiber);
  GArray *frames = symbols_of_addresses(symbols, addresses);
  // The runtime stands between some libraries and their switch.
  for (unsigned i = frames->len; i-- > 0;)
    if (g_str_has_prefix(g_array_index(frames, struct native_frame, i).function, "__coinstr_"))
      return g_array_remove_range(frames, 0, i + 1);
  return frames;
}
