#include "watch/watcher.h"

#include "abi/trace_clock.h"
#include "native/threads.h"
#include "native/unwind.h"
#include "reader/watcher_data.h"
#include "support/error.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MIN_PERIOD_NS = 500000, MAX_PERIOD_NS = 10000000, PAUSE_PER_THREAD_NS = 20000000 };

// A call that a thread was seen in. Naming its frames is slow, so that waits until they are shown.
struct sample {
  struct blocking_call call;
  struct thread_call where;
  GArray *addresses;
  uint32_t site; // As its gap has them.
  uint64_t id;
  bool is_suspending;
};

struct watched_thread {
  bool has_gap;
  struct gap gap;
  uint64_t looked_ns;
  uint32_t thread;
  struct sample *latest;  // Of this gap.
  struct sample *longest; // Of this slice, until the runtime's finding for it has been seen.
  bool is_longest_spent;
};

struct watcher {
  struct trace *trace;
  struct symbols *symbols;
  struct observations *observations;
  GArray *threads;     // Of struct watched_thread, by thread state.
  GArray *totals;      // Of uint64_t: each finding's time and count, added, at the last look.
  GHashTable *samples; // By the index of a finding's record.
  GHashTable *stalled; // Sites and threads of the gaps that were news.
  int watcher_data_fd;
  bool saw_it_run;
  bool was_refused;
  uint64_t end_ns;
};

static void clear_sample(void *pointer) {
  struct sample *sample = pointer;
  blocking_call_clear(&sample->call);
  g_array_unref(sample->addresses);
}

static void release_sample(void *sample) {
  g_rc_box_release_full(sample, clear_sample);
}

static void clear_thread(void *pointer) {
  struct watched_thread *watched = pointer;
  g_clear_pointer(&watched->latest, release_sample);
  g_clear_pointer(&watched->longest, release_sample);
}

struct watcher *watcher_new(struct trace *trace, bool will_seal) {
  struct watcher *watcher = g_new(struct watcher, 1);
  *watcher =
      (struct watcher){.trace = trace,
                       .symbols = symbols_new(trace),
                       .observations = observations_new(),
                       .threads = g_array_new(false, true, sizeof(struct watched_thread)),
                       .totals = g_array_new(false, true, sizeof(uint64_t)),
                       .samples = g_hash_table_new_full(NULL, NULL, NULL, release_sample),
                       .stalled = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                       .watcher_data_fd = will_seal ? watcher_data_open(trace) : -1,
                       .saw_it_run = trace_status(trace) == TRACE_RUNNING};
  g_array_set_clear_func(watcher->threads, clear_thread);
  return watcher;
}

void watcher_free(struct watcher *watcher) {
  if (!watcher)
    return;
  if (watcher->watcher_data_fd >= 0)
    close(watcher->watcher_data_fd);
  g_hash_table_unref(watcher->stalled);
  g_hash_table_unref(watcher->samples);
  g_array_unref(watcher->totals);
  g_array_unref(watcher->threads);
  observations_free(watcher->observations);
  symbols_free(watcher->symbols);
  trace_close(watcher->trace);
  g_free(watcher);
}

struct trace *watcher_trace(const struct watcher *watcher) {
  return watcher->trace;
}

static uint64_t least_threshold_ns(const struct watcher *watcher) {
  const struct coinstr_trace_header *header = trace_header(watcher->trace);
  return MIN(header->blocked_ns, header->stall_ns);
}

uint64_t watcher_period_ns(const struct watcher *watcher) {
  return CLAMP(least_threshold_ns(watcher) / 4 * 3, MIN_PERIOD_NS, MAX_PERIOD_NS);
}

static struct watched_thread *thread_at(const struct watcher *watcher, unsigned index) {
  return &g_array_index(watcher->threads, struct watched_thread, index);
}

static bool explains(const struct sample *sample, const struct coinstr_finding_record *record) {
  if (sample->is_suspending)
    return record->site == sample->site && (record->kind == COINSTR_FINDING_SLOW_AWAIT_SUSPEND ||
                                            record->kind == COINSTR_FINDING_BLOCKED_AWAIT_SUSPEND);
  return record->other_site == sample->site && (record->kind == COINSTR_FINDING_LONG_SLICE ||
                                                record->kind == COINSTR_FINDING_BLOCKED_SLICE);
}

// The finding has grown since the last look, when its thread may have been seen in a call.
static void attach_sample(struct watcher *watcher, uint32_t index,
                          const struct coinstr_finding_record *record) {
  const struct sample *kept = g_hash_table_lookup(watcher->samples, GUINT_TO_POINTER(index));
  for (unsigned i = 0; i < watcher->threads->len; i++) {
    struct watched_thread *watched = thread_at(watcher, i);
    if (watched->thread != record->thread || !watched->longest ||
        !explains(watched->longest, record))
      continue;
    watched->is_longest_spent |= record->site != 0;
    if (!kept || kept->call.seen_ns < watched->longest->call.seen_ns)
      g_hash_table_insert(watcher->samples, GUINT_TO_POINTER(index),
                          g_rc_box_acquire(watched->longest));
    return;
  }
}

static unsigned look_at_findings(struct watcher *watcher) {
  unsigned news = 0;
  g_array_set_size(watcher->totals, trace_count(watcher->trace, COINSTR_POOL_FINDINGS));
  struct coinstr_finding_record record;
  for (uint32_t i = 1; i <= watcher->totals->len; i++) {
    uint64_t *total = &g_array_index(watcher->totals, uint64_t, i - 1);
    if (!trace_copy(watcher->trace, COINSTR_POOL_FINDINGS, i, &record) ||
        record.total_ns + record.count == *total)
      continue;
    bool is_ongoing = record.kind == COINSTR_FINDING_LONG_CHAIN ||
                      (record.kind == COINSTR_FINDING_LONG_SLICE && !record.site);
    if (!*total)
      news |= NEWS_OF_FINDING | (is_ongoing ? NEWS_OF_ONGOING_STALL : 0);
    *total = record.total_ns + record.count;
    attach_sample(watcher, i, &record);
  }
  return news;
}

static bool is_still_in(const struct watcher *watcher, uint32_t index, const struct gap *gap) {
  struct coinstr_thread_state_record state;
  return trace_thread_state(watcher->trace, index, &state) && state.now_ns == gap->since_ns;
}

static struct sample *take_sample(struct watcher *watcher, const struct gap *gap,
                                  struct thread_call where) {
  struct sample *sample = g_rc_box_new(struct sample);
  *sample = (struct sample){.call = {.name = where.name},
                            .where = where,
                            .addresses = g_array_new(false, false, sizeof(uint64_t)),
                            .site = gap->site,
                            .id = gap->id,
                            .is_suspending = gap->is_suspending};
  unwind_addresses(watcher->symbols, where.pc, where.sp, sample->addresses);
  return sample;
}

static void note_refusal(struct watcher *watcher) {
  if (!watcher->was_refused)
    print_notice("cannot name the system calls of process %d: that needs a debugger's permission",
                 trace_live_pid(watcher->trace));
  watcher->was_refused = true;
}

// Returns whether the thread is in a system call.
static bool look_at_call(struct watcher *watcher, uint32_t index, struct watched_thread *watched) {
  struct thread_call where;
  enum thread_activity activity =
      thread_read_call(trace_live_pid(watcher->trace), watched->gap.tid, &where);
  if (activity == THREAD_REFUSED)
    note_refusal(watcher);
  if (activity != THREAD_IN_SYSCALL || !is_still_in(watcher, index, &watched->gap))
    return false;
  const struct sample *latest = watched->latest;
  if (!latest || latest->where.pc != where.pc || latest->where.sp != where.sp) {
    g_clear_pointer(&watched->latest, release_sample);
    watched->latest = take_sample(watcher, &watched->gap, where);
    // If the thread has moved on, the call's name holds but its stack may not.
    if (!is_still_in(watcher, index, &watched->gap))
      g_array_set_size(watched->latest->addresses, 0);
  }
  watched->latest->call.seen_ns += trace_age(watcher->trace, watched->looked_ns);
  if (watched->longest != watched->latest &&
      (!watched->longest || watched->is_longest_spent ||
       watched->longest->call.seen_ns < watched->latest->call.seen_ns)) {
    g_clear_pointer(&watched->longest, release_sample);
    watched->longest = g_rc_box_acquire(watched->latest);
    watched->is_longest_spent = false;
  }
  return true;
}

static void measure(struct watcher *watcher, uint32_t index, struct watched_thread *watched) {
  struct coinstr_thread_state_record state;
  struct gap gap = watched->gap;
  if (!trace_thread_state(watcher->trace, index, &state))
    return;
  gap_measure(watcher->trace, &state, &gap);
  if (is_still_in(watcher, index, &gap))
    watched->gap = gap;
}

static void follow_state(struct watcher *watcher, uint32_t index, struct watched_thread *watched) {
  if (watched->is_longest_spent)
    g_clear_pointer(&watched->longest, release_sample);
  struct coinstr_thread_state_record state;
  bool has_state = trace_thread_state(watcher->trace, index, &state);
  if (has_state && watched->has_gap && state.now_ns == watched->gap.since_ns &&
      (state.current_address || state.suspending_site))
    return;
  g_clear_pointer(&watched->latest, release_sample);
  watched->has_gap = has_state && gap_read(watcher->trace, &state, &watched->gap);
  watched->looked_ns = watched->gap.since_ns;
  watched->thread = has_state ? state.thread : 0;
  watched->is_longest_spent =
      watched->longest && (!watched->has_gap || watched->longest->id != watched->gap.id ||
                           watched->longest->site != watched->gap.site);
}

// A gap gets fewer looks as it grows old, but one as soon as it may be a stall.
static bool is_due(const struct watcher *watcher, const struct watched_thread *watched) {
  uint64_t age_ns = trace_age(watcher->trace, watched->gap.since_ns);
  uint64_t pause_ns = trace_age(watcher->trace, watched->looked_ns);
  uint64_t stall_ns = trace_header(watcher->trace)->stall_ns;
  return age_ns >= least_threshold_ns(watcher) / 5 &&
         (pause_ns >= MIN(age_ns / 4, (uint64_t)watcher->threads->len * PAUSE_PER_THREAD_NS) ||
          (age_ns >= stall_ns && age_ns - pause_ns < stall_ns));
}

static unsigned look_at_gap(struct watcher *watcher, uint32_t index,
                            struct watched_thread *watched) {
  const struct coinstr_trace_header *header = trace_header(watcher->trace);
  uint64_t age_ns = trace_age(watcher->trace, watched->gap.since_ns);
  bool is_in_call = trace_live_pid(watcher->trace) && look_at_call(watcher, index, watched);
  watched->looked_ns = trace_now(watcher->trace);
  // The runtime measures a gap that ends. This is for one that may not.
  if (age_ns >= header->stall_ns || (is_in_call && age_ns / 4 >= header->blocked_ns))
    measure(watcher, index, watched);
  if (watched->gap.busy_ns < header->stall_ns)
    return 0;
  uint64_t key =
      (uint64_t)watched->gap.tid << 32 | watched->gap.site << 1 | watched->gap.is_suspending;
  return g_hash_table_add(watcher->stalled, g_memdup2(&key, sizeof key)) ? NEWS_OF_ONGOING_STALL
                                                                         : 0;
}

unsigned watcher_look(struct watcher *watcher) {
  struct trace *trace = watcher->trace;
  if (watcher->end_ns)
    return 0;
  trace_refresh(trace);
  bool runs = trace_status(trace) == TRACE_RUNNING;
  unsigned news = look_at_findings(watcher);
  g_array_set_size(watcher->threads, trace_count(trace, COINSTR_POOL_THREAD_STATES));
  for (uint32_t i = 1; i <= watcher->threads->len; i++) {
    struct watched_thread *watched = thread_at(watcher, i - 1);
    follow_state(watcher, i, watched);
    if (runs && watched->has_gap && is_due(watcher, watched))
      news |= look_at_gap(watcher, i, watched);
  }
  if (!runs)
    watcher->end_ns = coinstr_clock_now(&trace_header(trace)->clock);
  return runs ? news : 0;
}

static const struct blocking_call *name_call(struct watcher *watcher, struct sample *sample) {
  if (!sample->call.frames)
    sample->call.frames = symbols_of_addresses(watcher->symbols, sample->addresses);
  return &sample->call;
}

static void add_call(void *index, void *sample, void *data) {
  struct watcher *watcher = data;
  observations_add_call(watcher->observations, GPOINTER_TO_UINT(index), name_call(watcher, sample));
}

static void update_observations(struct watcher *watcher) {
  for (uint32_t i = 1; !watcher->end_ns && i <= watcher->threads->len; i++)
    if (thread_at(watcher, i - 1)->has_gap)
      measure(watcher, i, thread_at(watcher, i - 1));
  g_array_set_size(watcher->observations->gaps, 0);
  for (uint32_t i = 1; i <= watcher->threads->len; i++) {
    const struct watched_thread *watched = thread_at(watcher, i - 1);
    if (!watched->has_gap || !watched->gap.busy_ns)
      continue;
    struct gap gap = watched->gap;
    if (watched->longest && !watched->is_longest_spent)
      blocking_call_assign(&gap.call, name_call(watcher, watched->longest));
    g_array_append_val(watcher->observations->gaps, gap);
  }
  g_hash_table_foreach(watcher->samples, add_call, watcher);
}

void watcher_add_findings(struct watcher *watcher, struct findings *findings) {
  if (!watcher->saw_it_run) {
    findings_add(findings, watcher->trace);
    return;
  }
  update_observations(watcher);
  findings_add_watched(findings, watcher->trace, watcher->observations);
}

bool watcher_suspects_lost_wakeup(const struct watcher *watcher) {
  return g_hash_table_size(watcher->observations->orphans) > 0;
}

uint64_t watcher_ended_for_ns(const struct watcher *watcher) {
  uint64_t now_ns = coinstr_clock_now(&trace_header(watcher->trace)->clock);
  return watcher->end_ns ? MAX(now_ns, watcher->end_ns + 1) - watcher->end_ns : 0;
}

bool watcher_seal(struct watcher *watcher, int end_signal) {
  if (!watcher->end_ns)
    return false;
  if (watcher->watcher_data_fd < 0 || (!watcher->saw_it_run && !end_signal))
    return true;
  if (!watcher_data_can_write(watcher->watcher_data_fd))
    return false;
  update_observations(watcher);
  char *json = watcher->saw_it_run ? observations_to_json(watcher->observations) : NULL;
  if (!watcher_data_write(
          watcher->watcher_data_fd,
          (struct watcher_data){json, json ? watcher->end_ns : 0, (uint32_t)end_signal}))
    print_notice("cannot add the system calls that were seen to %s: %s", trace_name(watcher->trace),
                 g_strerror(errno));
  free(json);
  close(watcher->watcher_data_fd);
  watcher->watcher_data_fd = -1;
  return true;
}
