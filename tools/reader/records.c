#include "reader/internal.h"

#include <stdio.h>
#include <string.h>

enum { SPINS = 2000, NAP_US = 200, RESIDENT_COROUTINES = 1 << 18 };

// Waits for a writer, who may have lost its processor halfway. False once that has taken too long.
static bool wait_for_writer(const struct trace *trace, unsigned attempt) {
  if (trace->cache->patience_us <= 0)
    return false;
  if (attempt % SPINS == 0) {
    g_usleep(NAP_US);
    trace->cache->patience_us -= NAP_US;
  }
  return true;
}

bool trace_coroutine(const struct trace *trace, uint32_t index,
                     struct coinstr_coroutine_record *copy) {
  // A scan of a large table would otherwise keep all of it resident.
  if (index % RESIDENT_COROUTINES == 0 && index != trace->cache->released_at) {
    trace->cache->released_at = index;
    mapping_release_pages(&trace->mapping);
  }
  for (unsigned attempt = 1;; attempt++) {
    const struct coinstr_coroutine_record *record =
        trace_record(trace, COINSTR_POOL_COROUTINES, index);
    if (!record)
      return false;
    uint32_t version = ACQUIRE(record->version);
    *copy = *record;
    // Keeps the copy before the second look at the version.
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    copy->version = version | (ACQUIRE(record->version) != version);
    if (copy->version % 2 == 0 || chunk_of(trace, COINSTR_POOL_COROUTINES, index)->is_copy ||
        !wait_for_writer(trace, attempt))
      break;
  }
  // One whose function was first seen since the last refresh belongs to the next.
  return coroutine_state(copy) != COINSTR_STATE_FREE &&
         (trace->status != TRACE_RUNNING || copy->entry <= trace_count(trace, COINSTR_POOL_SITES));
}

bool coroutine_is_inherited(const struct trace *trace,
                            const struct coinstr_coroutine_record *coroutine) {
  return coroutine->born_ns < trace->header.start_ns;
}

const char *coroutine_label(struct trace *trace, const struct coinstr_coroutine_record *coroutine) {
  if (!coroutine->label_address)
    return NULL;
  uint32_t index = trace_index_at(trace, COINSTR_POOL_LABELS, coroutine->label_address);
  const struct coinstr_label_record *label = trace_record(trace, COINSTR_POOL_LABELS, index);
  if (!label || !ACQUIRE(label->users))
    return NULL;
  const char *text = trace_keep_text(trace, label->text, sizeof label->text);
  return *text ? text : NULL;
}

unsigned trace_origin(const struct trace *trace, uint32_t origin, uint64_t *addresses,
                      unsigned capacity) {
  const uint64_t *word = trace_record(trace, COINSTR_POOL_ORIGINS, origin);
  uint64_t count = word ? ACQUIRE(*word) : 0;
  unsigned stored = 0;
  while (stored < MIN(count, capacity) &&
         (word = trace_record(trace, COINSTR_POOL_ORIGINS, origin + 1 + stored)))
    addresses[stored++] = *word;
  return stored;
}

bool trace_thread_state(const struct trace *trace, uint32_t index,
                        struct coinstr_thread_state_record *copy) {
  const struct coinstr_thread_state_record *state =
      trace_record(trace, COINSTR_POOL_THREAD_STATES, index);
  if (!state)
    return false;
  uint32_t tid = ACQUIRE(state->tid);
  *copy = *state;
  copy->tid = tid;
  copy->suspending_site &= COINSTR_SITE_MASK;
  return true;
}

bool trace_ending(const struct trace *trace, uint32_t index, struct coinstr_ending_record *copy) {
  const struct coinstr_ending_record *shared = trace_record(trace, COINSTR_POOL_ENDINGS, index);
  uint64_t frame_address = shared ? ACQUIRE(shared->frame_address) : 0;
  if (!frame_address)
    return false;
  *copy = *shared;
  __atomic_thread_fence(__ATOMIC_ACQUIRE); // Keeps the copy before the second look.
  return frame_address == ACQUIRE(shared->frame_address) && copy->id == ACQUIRE(shared->id);
}

// A thread may have named itself since it last told the trace.
static const char *present_thread_name(const struct trace *trace, uint32_t tid) {
  if (!trace->pid || (uint32_t)trace->pid != trace->header.pid)
    return NULL;
  g_autofree char *path = g_strdup_printf("/proc/%d/task/%u/comm", trace->pid, tid);
  g_autofree char *name = NULL;
  size_t length;
  if (!g_file_get_contents(path, &name, &length, NULL) || length == 0)
    return NULL;
  return trace_keep_text(trace, name, length - 1);
}

static GHashTable *read_thread_names(const struct trace *trace) {
  GHashTable *names = g_hash_table_new(NULL, NULL);
  struct coinstr_thread_record thread;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREADS); i++)
    if (trace_copy(trace, COINSTR_POOL_THREADS, i, &thread))
      g_hash_table_insert(names, GUINT_TO_POINTER(thread.tid),
                          (char *)trace_keep_text(trace, thread.name, sizeof thread.name));
  struct coinstr_thread_state_record state;
  const char *name;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREAD_STATES); i++)
    if (trace_thread_state(trace, i, &state) && state.tid &&
        (name = present_thread_name(trace, state.tid)))
      g_hash_table_insert(names, GUINT_TO_POINTER(state.tid), (char *)name);
  return names;
}

const char *trace_thread_name(struct trace *trace, uint32_t tid) {
  if (!trace->cache->thread_names)
    trace->cache->thread_names = read_thread_names(trace);
  const char *name = g_hash_table_lookup(trace->cache->thread_names, GUINT_TO_POINTER(tid));
  return name ? name : "";
}

// `seen` ends the cycles of a damaged trace, or of one that changes meanwhile.
static void add_open_slices(struct trace *trace, uint32_t state_index, GHashTable *seen,
                            GArray *slices) {
  struct coinstr_thread_state_record state;
  if (!trace_thread_state(trace, state_index, &state) || !state.tid)
    return;
  uint64_t nested_ns = 0;
  struct open_slice slice = {.thread_state = state_index};
  for (uint64_t address = state.current_address;; address = slice.coroutine.outer_address) {
    slice.index = trace_index_at(trace, COINSTR_POOL_COROUTINES, address);
    if (!trace_coroutine(trace, slice.index, &slice.coroutine) ||
        coroutine_state(&slice.coroutine) != COINSTR_STATE_RUNNING ||
        !g_hash_table_add(seen, GUINT_TO_POINTER(slice.index)))
      return;
    int64_t run_ns =
        (int64_t)(trace->now_ns - state.run_ns - slice.coroutine.slice_base_ns - nested_ns);
    // The thread state and the record were read at different moments, so bound it by the slice's
    // age.
    slice.run_ns = MIN((uint64_t)MAX(run_ns, 0), trace_age(trace, slice.coroutine.since_ns));
    nested_ns += slice.run_ns;
    g_array_append_val(slices, slice);
    slice.depth++;
  }
}

GArray *trace_open_slices(struct trace *trace) {
  GArray *slices = g_array_new(false, false, sizeof(struct open_slice));
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREAD_STATES); i++)
    add_open_slices(trace, i, seen, slices);
  return slices;
}
