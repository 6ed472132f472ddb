// Guesses who awaits a coroutine that no awaiter points at, as under when_all. Having created it is
// not enough: a server creates each session, and then waits for the next connection.
#include "model/await_graph.h"
#include "reader/names.h"

enum { MAX_WRAPPERS = 4, MAX_VISITS = 64 };

// What a name says that an await is for.
enum reach { REACH_UNKNOWN, REACH_NOTHING, REACH_ONE_CHILD, REACH_ALL_CHILDREN };

struct guesser {
  struct await_graph *graph;
  uint8_t *reach_by_site;
  GHashTable *first_started; // By starter.
  GHashTable *youngest;      // The youngest child, by a creator that awaits only one.
};

// The words of a name, in lower case and without template arguments.
static char **split_name(const char *name) {
  g_autoptr(GString) words = g_string_new("");
  unsigned depth = 0;
  char before = ' ';
  for (const char *at = short_name(name); *at; before = *at++) {
    depth += (*at == '<') - (*at == '>' && depth > 0);
    if (g_ascii_isupper(*at) && g_ascii_islower(before))
      g_string_append_c(words, ' ');
    g_string_append_c(words, g_ascii_isalpha(*at) && depth == 0 ? g_ascii_tolower(*at) : ' ');
  }
  return g_strsplit(words->str, " ", 0);
}

static enum reach read_name(const char *name) {
  static const char *const many[] = {"all",    "any",     "barrier", "both",  "collect",
                                     "fanout", "gather",  "group",   "join",  "joiner",
                                     "latch",  "nursery", "race",    "scope", NULL};
  static const char *const one[] = {"future", "generator", "promise", "task", NULL};
  g_auto(GStrv) words = split_name(name);
  enum reach reach = REACH_NOTHING;
  for (char **word = words; *word; word++) {
    if (g_strv_contains(many, *word))
      return REACH_ALL_CHILDREN;
    if (g_strv_contains(one, *word))
      reach = REACH_ONE_CHILD;
  }
  return reach;
}

// A library's when_any may be a coroutine that waits on a plain event.
static enum reach reach_of(struct guesser *guesser, const struct site *site) {
  uint8_t *reach = &guesser->reach_by_site[site->index];
  if (*reach == REACH_UNKNOWN)
    *reach = !site_is_user_code(site) && read_name(site->function) == REACH_ALL_CHILDREN
                 ? REACH_ALL_CHILDREN
                 : read_name(site->awaiter);
  return *reach;
}

static bool is_awaiting(const struct live_coroutine *coroutine) {
  return coroutine && coroutine->state == COINSTR_STATE_SUSPENDED && !coroutine->is_torn &&
         coroutine->site->kind == COINSTR_SITE_AWAIT && !coroutine->awaits_gone;
}

static bool is_orphan(const struct live_coroutine *coroutine) {
  return !coroutine->waiter && coroutine->state != COINSTR_STATE_FINISHED && !coroutine->is_fiber;
}

static bool has_sure_edge(const struct live_coroutine *waiter) {
  return waiter->awaited && !live_edge_is_guess(waiter, waiter->awaited);
}

static bool has_started(const struct live_coroutine *coroutine) {
  return coroutine->state != COINSTR_STATE_SUSPENDED ||
         coroutine->site->kind != COINSTR_SITE_INITIAL;
}

static void guess_from_creator(struct guesser *guesser, struct live_coroutine *child) {
  struct live_coroutine *creator = child->creator;
  if (!is_awaiting(creator))
    return;
  // Only the first child is seen to start, and those made before it are no part of this await.
  const struct live_coroutine *first = g_hash_table_lookup(guesser->first_started, creator);
  enum reach reach = reach_of(guesser, creator->site);
  bool follows_first = first && first->creator == creator && child->id >= first->id &&
                       has_started(child) && child->since_ns >= creator->since_ns;
  if (follows_first ||
      (reach == REACH_ALL_CHILDREN && (!first || child->born_ns >= first->born_ns)))
    await_link(guesser->graph, creator, child, true);
  else if (reach == REACH_ONE_CHILD && !first && !creator->awaited && has_started(child)) {
    const struct live_coroutine *other = g_hash_table_lookup(guesser->youngest, creator);
    if (!other || other->born_ns <= child->born_ns)
      g_hash_table_insert(guesser->youngest, creator, child);
  }
}

static void link_youngest(void *creator, void *child, void *graph) {
  await_link(graph, creator, child, true);
}

// A scheduler, too, transfers from await_suspend: to whichever task comes next.
static void guess_from_starter(struct guesser *guesser, const struct start *start) {
  const struct live_coroutine *starter = start->starter, *started = start->started;
  bool is_its_own = started->creator == starter || started->born_ns >= starter->since_ns;
  bool was_handed_over =
      started->born_ns <= starter->born_ns && (!started->creator || starter->waiter);
  if (is_awaiting(starter) && is_orphan(started) && (is_its_own || was_handed_over))
    await_link(guesser->graph, start->starter, start->started, true);
}

// The task that a wrapper was made for: one that it awaits, and that is older than itself.
static const struct live_coroutine *find_payload(const struct live_coroutine *wrapper) {
  const struct live_coroutine *inner = wrapper;
  for (unsigned i = 0; i < MAX_WRAPPERS && has_sure_edge(inner); i++) {
    if (inner->awaited->waiter != inner)
      return NULL;
    inner = inner->awaited;
    if (inner->born_ns < wrapper->born_ns)
      return inner;
  }
  return NULL;
}

// Among the payload's creator and the younger ones that it awaits, the last to suspend before the
// wrapper was made.
static struct live_coroutine *find_spawner(const struct live_coroutine *wrapper,
                                           const struct live_coroutine *payload) {
  struct live_coroutine *queue[MAX_VISITS] = {payload->creator}, *best = NULL;
  for (unsigned next = 0, count = 1; next < count; next++) {
    struct live_coroutine *candidate = queue[next];
    if (!is_awaiting(candidate) || candidate->since_ns > wrapper->born_ns)
      continue;
    if (!has_sure_edge(candidate) && (!best || candidate->since_ns >= best->since_ns))
      best = candidate;
    unsigned looked = 0;
    FOR_EACH_AWAITED (awaited, candidate) {
      if (count == MAX_VISITS || looked++ == MAX_VISITS)
        break;
      if (awaited->id != payload->id && awaited->born_ns >= payload->born_ns)
        queue[count++] = awaited;
    }
  }
  return best;
}

static int compare_births(const void *a, const void *b) {
  const struct live_coroutine *first = *(void *const *)a, *second = *(void *const *)b;
  return (first->born_ns > second->born_ns) - (first->born_ns < second->born_ns);
}

// Some libraries wrap each task only once its creator has suspended. Outer wrappers come first.
static void guess_from_payloads(struct await_graph *graph) {
  g_autoptr(GPtrArray) wrappers = g_ptr_array_new();
  for (uint32_t i = 0; i < graph->live->count; i++) {
    struct live_coroutine *wrapper = &graph->live->coroutines[i];
    const struct live_coroutine *payload = is_orphan(wrapper) ? find_payload(wrapper) : NULL;
    if (payload && is_awaiting(payload->creator) && payload->creator->since_ns <= wrapper->born_ns)
      g_ptr_array_add(wrappers, wrapper);
  }
  g_ptr_array_sort(wrappers, compare_births);
  for (unsigned i = 0; i < wrappers->len; i++) {
    struct live_coroutine *wrapper = wrappers->pdata[i];
    struct live_coroutine *spawner = find_spawner(wrapper, find_payload(wrapper));
    if (spawner)
      await_link(graph, spawner, wrapper, true);
  }
}

void await_guess_fan_out(struct await_graph *graph, const GArray *starts) {
  struct live *live = graph->live;
  g_autofree uint8_t *reach = g_new0(uint8_t, trace_count(live->trace, COINSTR_POOL_SITES) + 1);
  g_autoptr(GHashTable) first_started = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) youngest = g_hash_table_new(NULL, NULL);
  struct guesser guesser = {graph, reach, first_started, youngest};
  const struct start *all_starts = (const void *)starts->data;
  for (unsigned i = 0; i < starts->len; i++)
    g_hash_table_insert(first_started, all_starts[i].starter, all_starts[i].started);
  for (uint32_t i = 0; i < live->count; i++)
    if (is_orphan(&live->coroutines[i]))
      guess_from_creator(&guesser, &live->coroutines[i]);
  g_hash_table_foreach(youngest, link_youngest, graph);
  for (unsigned i = 0; i < starts->len; i++)
    guess_from_starter(&guesser, &all_starts[i]);
  guess_from_payloads(graph);
}
