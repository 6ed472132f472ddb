// Copies the live table, and has the await graph built over it.
#include "model/await_graph.h"

// The endings hold no promise offset, so a promise is looked for where nearly all of them lie.
enum { USUAL_PROMISE_OFFSET = 16 };

// A start, before it is known whether the starter is still in that suspension.
struct claimed_start {
  uint32_t started;
  uint32_t starter_record;
  uint16_t starter_version;
};

struct scan {
  struct live *live;
  uint32_t *by_record;       // 1 + the index of each record's coroutine.
  uint32_t *creator_records; // By coroutine, as are the versions.
  uint16_t *versions;
  GArray *claimed_starts;
};

static struct live_coroutine copy_coroutine(struct trace *trace, uint32_t index,
                                            const struct coinstr_coroutine_record *record) {
  bool is_suspended = coroutine_state(record) == COINSTR_STATE_SUSPENDED;
  return (struct live_coroutine){
      .id = record->id,
      .creator_id = record->creator_id,
      .born_ns = record->born_ns,
      .since_ns = record->since_ns,
      .frame_address = record->frame_address,
      .words = {is_suspended ? record->awaited[0] : 0, is_suspended ? record->awaited[1] : 0},
      .site = trace_site(trace, record->site),
      .function = trace_site(trace, record->entry),
      .label = coroutine_label(trace, record),
      .record = index,
      .tid = record->tid,
      .origin = record->origin,
      .state = coroutine_state(record),
      .is_fiber = record->context_kind == COINSTR_CONTEXT_FIBER,
      .is_inherited = coroutine_is_inherited(trace, record),
      .is_elided = coroutine_is_dissolved(record),
      .is_torn = record->version % 2 != 0,
      .awaits_child = record->awaits_child_version == (record->version | 1)};
}

static void add_record(struct scan *scan, uint32_t index,
                       const struct coinstr_coroutine_record *record) {
  struct live *live = scan->live;
  uint32_t at = live->count++;
  live->coroutines[at] = copy_coroutine(live->trace, index, record);
  scan->by_record[index] = at + 1;
  scan->versions[at] = (uint16_t)(record->version | 1);
  scan->creator_records[at] =
      record->creator_address
          ? trace_index_at(live->trace, COINSTR_POOL_COROUTINES, record->creator_address)
          : 0;
  if (record->starter_version) {
    struct claimed_start claim = {
        at, trace_index_at(live->trace, COINSTR_POOL_COROUTINES, record->starter_address),
        record->starter_version};
    g_array_append_val(scan->claimed_starts, claim);
  }
}

static struct live_coroutine *at_record(const struct scan *scan, uint32_t record) {
  bool is_live =
      record <= trace_count(scan->live->trace, COINSTR_POOL_COROUTINES) && scan->by_record[record];
  return is_live ? &scan->live->coroutines[scan->by_record[record] - 1] : NULL;
}

static void find_creators(const struct scan *scan) {
  for (uint32_t i = 0; i < scan->live->count; i++) {
    struct live_coroutine *coroutine = &scan->live->coroutines[i];
    struct live_coroutine *creator = at_record(scan, scan->creator_records[i]);
    if (creator && creator->id == coroutine->creator_id)
      coroutine->creator = creator;
  }
}

static GArray *confirm_starts(const struct scan *scan) {
  GArray *starts = g_array_new(false, false, sizeof(struct start));
  for (unsigned i = 0; i < scan->claimed_starts->len; i++) {
    struct claimed_start claim = g_array_index(scan->claimed_starts, struct claimed_start, i);
    struct start start = {at_record(scan, claim.starter_record),
                          &scan->live->coroutines[claim.started]};
    if (start.starter &&
        scan->versions[start.starter - scan->live->coroutines] == claim.starter_version)
      g_array_append_val(starts, start);
  }
  return starts;
}

// Gives the starts.
static GArray *read_coroutines(struct live *live) {
  uint32_t records = trace_count(live->trace, COINSTR_POOL_COROUTINES);
  live->coroutines = g_new0(struct live_coroutine, records);
  g_autofree uint32_t *by_record = g_new0(uint32_t, records + 1);
  g_autofree uint32_t *creator_records = g_new(uint32_t, records);
  g_autofree uint16_t *versions = g_new(uint16_t, records);
  g_autoptr(GArray) claimed_starts = g_array_new(false, false, sizeof(struct claimed_start));
  struct scan scan = {live, by_record, creator_records, versions, claimed_starts};
  struct coinstr_coroutine_record record;
  for (uint32_t i = 1; i <= records; i++)
    if (trace_coroutine(live->trace, i, &record))
      add_record(&scan, i, &record);
  find_creators(&scan);
  return confirm_starts(&scan);
}

// By frame address: every ending there, since addresses are reused.
static GHashTable *read_endings(const struct trace *trace) {
  GHashTable *by_address = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  struct coinstr_ending_record ending;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_ENDINGS); i++) {
    if (!trace_ending(trace, i, &ending))
      continue;
    void *key = GSIZE_TO_POINTER(ending.frame_address);
    GArray *same = g_hash_table_lookup(by_address, key);
    if (!same)
      g_hash_table_insert(by_address, key, same = g_array_new(false, false, sizeof ending));
    g_array_append_val(same, ending);
  }
  return by_address;
}

static void count_bytes(struct live *live) {
  for (uint32_t i = 0; i < live->count; i++) {
    struct live_coroutine *coroutine = &live->coroutines[i];
    const struct live_coroutine *creator = coroutine->creator;
    coroutine->is_elided |= creator && coroutine->frame_address - creator->frame_address <
                                           creator->function->frame_bytes;
    live->bytes += live_bytes(coroutine);
  }
}

struct live *live_new(struct trace *trace) {
  struct live *live = g_new0(struct live, 1);
  live->trace = trace;
  g_autoptr(GArray) starts = read_coroutines(live);
  count_bytes(live);
  live->endings = read_endings(trace);
  g_autofree uint32_t *towards_root = g_new0(uint32_t, live->count);
  struct await_graph graph = {.live = live, .towards_root = towards_root};
  await_match_pointers(&graph);
  await_guess_fan_out(&graph, starts);
  await_finish(&graph);
  return live;
}

void live_free(struct live *live) {
  if (!live)
    return;
  g_hash_table_unref(live->endings);
  g_free(live->coroutines);
  g_free(live);
}

// The one that had the address when the waiter suspended.
static const struct coinstr_ending_record *
find_ending(const struct live *live, const struct live_coroutine *waiter, uint64_t address) {
  const GArray *same = g_hash_table_lookup(live->endings, GSIZE_TO_POINTER(address));
  const struct coinstr_ending_record *best = NULL;
  for (unsigned i = 0; same && i < same->len; i++) {
    const struct coinstr_ending_record *ending =
        &g_array_index(same, struct coinstr_ending_record, i);
    bool was_there = ending->born_ns <= waiter->since_ns &&
                     (ending->ended_ns >= waiter->since_ns ||
                      (waiter->awaits_child && ending->born_ns >= waiter->born_ns));
    if (was_there && ending->id != waiter->creator_id && (!best || ending->born_ns > best->born_ns))
      best = ending;
  }
  return best;
}

const struct coinstr_ending_record *live_gone_ending(const struct live *live,
                                                     const struct live_coroutine *waiter) {
  // The second word may be left over from an earlier await.
  unsigned words = waiter->awaits_child ? G_N_ELEMENTS(waiter->words) : 1;
  const struct coinstr_ending_record *ending = NULL;
  if (waiter->is_fiber || waiter->awaited ||
      (waiter->site->kind != COINSTR_SITE_AWAIT && !waiter->awaits_child))
    return NULL;
  for (unsigned i = 0; i < words && !ending; i++)
    if (waiter->words[i] && !(ending = find_ending(live, waiter, waiter->words[i])))
      ending = find_ending(live, waiter, waiter->words[i] - USUAL_PROMISE_OFFSET);
  return ending;
}

bool live_is_unchanged(const struct live *live, const struct live_coroutine *coroutine) {
  struct coinstr_coroutine_record now;
  return trace_coroutine(live->trace, coroutine->record, &now) && now.id == coroutine->id &&
         now.since_ns == coroutine->since_ns && coroutine_state(&now) == coroutine->state;
}

const struct live_coroutine *live_find(const struct live *live, uint64_t id) {
  for (uint32_t i = 0; i < live->count; i++)
    if (live->coroutines[i].id == id)
      return &live->coroutines[i];
  return NULL;
}

const char *state_name(enum coinstr_state state) {
  static const char *const names[] = {"free", "running", "suspended", "finished"};
  return names[state % G_N_ELEMENTS(names)];
}
