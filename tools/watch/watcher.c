#include "watch/watcher.h"

#include "native/threads.h"
#include "native/unwind.h"
#include "reader/annex.h"
#include "support/error.h"
#include "trace_clock.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MIN_PERIOD_NS = 500000, MAX_PERIOD_NS = 10000000, PAUSE_PER_LANE_NS = 20000000 };

// A call that a thread was seen in. Naming its frames is slow, so that waits until they are shown.
struct sample {
  struct blocking_call call;
  struct thread_call where;
  GArray *addresses;
  uint32_t site; // As its gap has them.
  uint64_t id;
  bool is_suspending;
};

struct post {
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
  struct sightings *sightings;
  GArray *posts;       // Of struct post, by lane.
  GArray *totals;      // Of uint64_t: each finding's time and count, added, at the last look.
  GHashTable *samples; // By the index of a finding's record.
  GHashTable *stalled; // Sites and threads of the gaps that were news.
  int annex_fd;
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

static void clear_post(void *pointer) {
  struct post *post = pointer;
  g_clear_pointer(&post->latest, release_sample);
  g_clear_pointer(&post->longest, release_sample);
}

struct watcher *watcher_new(struct trace *trace, bool will_seal) {
  struct watcher *watcher = g_new(struct watcher, 1);
  *watcher =
      (struct watcher){.trace = trace,
                       .symbols = symbols_new(trace),
                       .sightings = sightings_new(),
                       .posts = g_array_new(false, true, sizeof(struct post)),
                       .totals = g_array_new(false, true, sizeof(uint64_t)),
                       .samples = g_hash_table_new_full(NULL, NULL, NULL, release_sample),
                       .stalled = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                       .annex_fd = will_seal ? annex_open(trace) : -1,
                       .saw_it_run = trace_status(trace) == TRACE_RUNNING};
  g_array_set_clear_func(watcher->posts, clear_post);
  return watcher;
}

void watcher_free(struct watcher *watcher) {
  if (!watcher)
    return;
  if (watcher->annex_fd >= 0)
    close(watcher->annex_fd);
  g_hash_table_unref(watcher->stalled);
  g_hash_table_unref(watcher->samples);
  g_array_unref(watcher->totals);
  g_array_unref(watcher->posts);
  sightings_free(watcher->sightings);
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

static struct post *post_at(const struct watcher *watcher, unsigned index) {
  return &g_array_index(watcher->posts, struct post, index);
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
  for (unsigned i = 0; i < watcher->posts->len; i++) {
    struct post *post = post_at(watcher, i);
    if (post->thread != record->thread || !post->longest || !explains(post->longest, record))
      continue;
    post->is_longest_spent |= record->site != 0;
    if (!kept || kept->call.seen_ns < post->longest->call.seen_ns)
      g_hash_table_insert(watcher->samples, GUINT_TO_POINTER(index),
                          g_rc_box_acquire(post->longest));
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
  struct coinstr_lane_record lane;
  return trace_lane(watcher->trace, index, &lane) && lane.now_ns == gap->since_ns;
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
static bool look_at_call(struct watcher *watcher, uint32_t index, struct post *post) {
  struct thread_call where;
  enum thread_activity activity =
      thread_read_call(trace_live_pid(watcher->trace), post->gap.tid, &where);
  if (activity == THREAD_REFUSED)
    note_refusal(watcher);
  if (activity != THREAD_IN_SYSCALL || !is_still_in(watcher, index, &post->gap))
    return false;
  const struct sample *latest = post->latest;
  if (!latest || latest->where.pc != where.pc || latest->where.sp != where.sp) {
    g_clear_pointer(&post->latest, release_sample);
    post->latest = take_sample(watcher, &post->gap, where);
    // If the thread has moved on, the call's name holds but its stack may not.
    if (!is_still_in(watcher, index, &post->gap))
      g_array_set_size(post->latest->addresses, 0);
  }
  post->latest->call.seen_ns += trace_age(watcher->trace, post->looked_ns);
  if (post->longest != post->latest && (!post->longest || post->is_longest_spent ||
                                        post->longest->call.seen_ns < post->latest->call.seen_ns)) {
    g_clear_pointer(&post->longest, release_sample);
    post->longest = g_rc_box_acquire(post->latest);
    post->is_longest_spent = false;
  }
  return true;
}

static void measure(struct watcher *watcher, uint32_t index, struct post *post) {
  struct coinstr_lane_record lane;
  struct gap gap = post->gap;
  if (!trace_lane(watcher->trace, index, &lane))
    return;
  gap_measure(watcher->trace, &lane, &gap);
  if (is_still_in(watcher, index, &gap))
    post->gap = gap;
}

static void follow_lane(struct watcher *watcher, uint32_t index, struct post *post) {
  if (post->is_longest_spent)
    g_clear_pointer(&post->longest, release_sample);
  struct coinstr_lane_record lane;
  bool has_lane = trace_lane(watcher->trace, index, &lane);
  if (has_lane && post->has_gap && lane.now_ns == post->gap.since_ns &&
      (lane.current_address || lane.suspending_site))
    return;
  g_clear_pointer(&post->latest, release_sample);
  post->has_gap = has_lane && gap_read(watcher->trace, &lane, &post->gap);
  post->looked_ns = post->gap.since_ns;
  post->thread = has_lane ? lane.thread : 0;
  post->is_longest_spent = post->longest && (!post->has_gap || post->longest->id != post->gap.id ||
                                             post->longest->site != post->gap.site);
}

// A gap gets fewer looks as it grows old, but one as soon as it may be a stall.
static bool is_due(const struct watcher *watcher, const struct post *post) {
  uint64_t age_ns = trace_age(watcher->trace, post->gap.since_ns);
  uint64_t pause_ns = trace_age(watcher->trace, post->looked_ns);
  uint64_t stall_ns = trace_header(watcher->trace)->stall_ns;
  return age_ns >= least_threshold_ns(watcher) / 5 &&
         (pause_ns >= MIN(age_ns / 4, (uint64_t)watcher->posts->len * PAUSE_PER_LANE_NS) ||
          (age_ns >= stall_ns && age_ns - pause_ns < stall_ns));
}

static unsigned look_at_gap(struct watcher *watcher, uint32_t index, struct post *post) {
  const struct coinstr_trace_header *header = trace_header(watcher->trace);
  uint64_t age_ns = trace_age(watcher->trace, post->gap.since_ns);
  bool is_in_call = trace_live_pid(watcher->trace) && look_at_call(watcher, index, post);
  post->looked_ns = trace_now(watcher->trace);
  // The runtime measures a gap that ends. This is for one that may not.
  if (age_ns >= header->stall_ns || (is_in_call && age_ns / 4 >= header->blocked_ns))
    measure(watcher, index, post);
  if (post->gap.busy_ns < header->stall_ns)
    return 0;
  uint64_t key = (uint64_t)post->gap.tid << 32 | post->gap.site << 1 | post->gap.is_suspending;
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
  g_array_set_size(watcher->posts, trace_count(trace, COINSTR_POOL_LANES));
  for (uint32_t i = 1; i <= watcher->posts->len; i++) {
    struct post *post = post_at(watcher, i - 1);
    follow_lane(watcher, i, post);
    if (runs && post->has_gap && is_due(watcher, post))
      news |= look_at_gap(watcher, i, post);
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
  sightings_add_call(watcher->sightings, GPOINTER_TO_UINT(index), name_call(watcher, sample));
}

static void update_sightings(struct watcher *watcher) {
  for (uint32_t i = 1; !watcher->end_ns && i <= watcher->posts->len; i++)
    if (post_at(watcher, i - 1)->has_gap)
      measure(watcher, i, post_at(watcher, i - 1));
  g_array_set_size(watcher->sightings->gaps, 0);
  for (uint32_t i = 1; i <= watcher->posts->len; i++) {
    const struct post *post = post_at(watcher, i - 1);
    if (!post->has_gap || !post->gap.busy_ns)
      continue;
    struct gap gap = post->gap;
    if (post->longest && !post->is_longest_spent)
      blocking_call_assign(&gap.call, name_call(watcher, post->longest));
    g_array_append_val(watcher->sightings->gaps, gap);
  }
  g_hash_table_foreach(watcher->samples, add_call, watcher);
}

void watcher_add_findings(struct watcher *watcher, struct findings *findings) {
  if (!watcher->saw_it_run) {
    findings_add(findings, watcher->trace);
    return;
  }
  update_sightings(watcher);
  findings_add_watched(findings, watcher->trace, watcher->sightings);
}

bool watcher_suspects_lost_wakeup(const struct watcher *watcher) {
  return g_hash_table_size(watcher->sightings->orphans) > 0;
}

uint64_t watcher_ended_for_ns(const struct watcher *watcher) {
  uint64_t now_ns = coinstr_clock_now(&trace_header(watcher->trace)->clock);
  return watcher->end_ns ? MAX(now_ns, watcher->end_ns + 1) - watcher->end_ns : 0;
}

bool watcher_seal(struct watcher *watcher, int end_signal) {
  if (!watcher->end_ns)
    return false;
  if (watcher->annex_fd < 0 || (!watcher->saw_it_run && !end_signal))
    return true;
  if (!annex_can_write(watcher->annex_fd))
    return false;
  update_sightings(watcher);
  char *json = watcher->saw_it_run ? sightings_to_json(watcher->sightings) : NULL;
  if (!annex_write(watcher->annex_fd,
                   (struct annex){json, json ? watcher->end_ns : 0, (uint32_t)end_signal}))
    print_notice("cannot add the system calls that were seen to %s: %s", trace_name(watcher->trace),
                 g_strerror(errno));
  free(json);
  close(watcher->annex_fd);
  watcher->annex_fd = -1;
  return true;
}
