// The coroutines of a replay, and who awaits whom. In order of certainty, A awaits B if:
//  - the history says so, or the live coroutines do and the wait never ended;
//  - A started B as it suspended, and no wait at that site was seen to be ended by a stranger;
//  - A created B, and every wait at that site was ended by a coroutine that the waiter made or
//    started, as with when_all. Where the history names one of them, none may outlast a wait there.
#include "model/replay_internal.h"

#include <string.h>

static struct replayed *find(const struct replay *replay, uint64_t id) {
  return g_hash_table_lookup(replay->coroutines, GSIZE_TO_POINTER(id));
}

static void choose(const struct replay *replay, struct replayed *coroutine) {
  coroutine->is_selected =
      coroutine->is_in_family && replay->sites[coroutine->site->entry->index].matches;
}

struct replayed *replay_coroutine(struct replay *replay, uint64_t id, const struct site *site) {
  struct replayed *coroutine = find(replay, id);
  if (coroutine)
    return coroutine;
  // Records are reused and never freed, so a stale pointer can still be tested.
  size_t size = sizeof *coroutine + replay->visitor->view_state_size;
  if ((coroutine = replay->unused))
    replay->unused = coroutine->awaiter;
  else
    g_ptr_array_add(replay->records, coroutine = g_malloc(size));
  memset(coroutine, 0, size);
  coroutine->id = id;
  coroutine->site = site;
  coroutine->is_in_family = !replay->selection.id || replay->selection.id == id;
  choose(replay, coroutine);
  g_hash_table_insert(replay->coroutines, GSIZE_TO_POINTER(id), coroutine);
  return coroutine;
}

void replay_forget(struct replay *replay, struct replayed *coroutine) {
  g_hash_table_remove(replay->coroutines, GSIZE_TO_POINTER(coroutine->id));
  coroutine->id = coroutine->wait = coroutine->awaiter_wait = 0;
  coroutine->awaiter = replay->unused;
  replay->unused = coroutine;
}

void replay_note_creator(struct replay *replay, struct replayed *coroutine,
                         struct replayed *creator) {
  coroutine->creator = creator;
  coroutine->creator_id = creator->id;
  creator->children++;
  coroutine->is_in_family |= creator->is_in_family;
  choose(replay, coroutine);
}

static struct replayed *live_creator(const struct replayed *coroutine) {
  return coroutine->creator && coroutine->creator->id == coroutine->creator_id ? coroutine->creator
                                                                               : NULL;
}

void replay_note_end(struct replayed *coroutine) {
  if (!coroutine->has_ended && live_creator(coroutine))
    coroutine->creator->children--;
  coroutine->has_ended = true;
}

static struct replayed *known_awaiter(const struct replayed *coroutine) {
  return coroutine->awaiter_wait && coroutine->awaiter->wait == coroutine->awaiter_wait
             ? coroutine->awaiter
             : NULL;
}

struct replayed *replayed_awaiter(const struct replayed *coroutine) {
  struct replayed *awaiter = known_awaiter(coroutine), *creator = live_creator(coroutine);
  return !awaiter && creator && creator->wait && creator->joins ? creator : awaiter;
}

static void add_edge(struct replayed *awaiter, struct replayed *awaited) {
  if (!awaited || awaited == awaiter || known_awaiter(awaited))
    return;
  awaiter->awaited = awaited;
  awaited->awaiter = awaiter;
  awaited->awaiter_wait = awaiter->wait;
}

static void add_live_edges(struct replay *replay, struct replayed *coroutine,
                           const struct live_coroutine *waiter) {
  for (const struct live_coroutine *each = waiter->awaited; each;
       each = live_next_awaited(waiter, each))
    add_edge(coroutine, replay_coroutine(replay, each->id, each->site));
}

void replay_note_suspend(struct replay *replay, struct replayed *coroutine, uint64_t awaited_id) {
  const struct site_facts *facts = &replay->sites[coroutine->site->index];
  coroutine->started_id = 0;
  coroutine->awaits_known = awaited_id;
  coroutine->joins = awaited_id ? facts->was_resumed && !facts->left_children
                                : facts->woken_by_child && !facts->woken_by_other;
  if (awaited_id) {
    add_edge(coroutine, find(replay, awaited_id));
  } else if (replay->last_waiters) {
    const struct live_coroutine *waiter =
        g_hash_table_lookup(replay->last_waiters, GSIZE_TO_POINTER(coroutine->id));
    if (waiter && waiter->since_ns == coroutine->since_ns && waiter->site == coroutine->site)
      add_live_edges(replay, coroutine, waiter);
  }
}

static bool is_woken_by_child(const struct replay_thread *thread, const struct replayed *coroutine,
                              bool by_transfer) {
  const struct running *top = thread_top(thread);
  if (top &&
      (top->slice.coroutine->creator_id == coroutine->id || top->id == coroutine->started_id))
    return true;
  // A scheduler may run anything after an await, but an end or a co_yield hands over.
  return thread->last.id && (by_transfer || !thread->last.wait || thread->last.yielded) &&
         (thread->last.creator_id == coroutine->id || thread->last.id == coroutine->started_id);
}

void replay_note_resume(struct replay *replay, const struct replay_thread *thread,
                        struct replayed *coroutine, bool by_transfer) {
  struct site_facts *facts = &replay->sites[coroutine->site->index];
  if (replay->is_survey) {
    facts->was_resumed = true;
    facts->left_children |= coroutine->children > 0;
  }
  if (replay->is_survey && coroutine->wait && !coroutine->awaits_known) {
    *(is_woken_by_child(thread, coroutine, by_transfer) ? &facts->woken_by_child
                                                        : &facts->woken_by_other) = true;
  }
  struct replayed *starter = thread->last.coroutine;
  if (!thread->last.wait || starter->wait != thread->last.wait || starter->awaits_known)
    return;
  if (coroutine->site->kind != COINSTR_SITE_INITIAL &&
      !(by_transfer && coroutine->creator_id == starter->id))
    return;
  starter->started_id = coroutine->id;
  if (starter->joins || (by_transfer && !replay->sites[starter->site->index].woken_by_other))
    add_edge(starter, coroutine);
}

void replay_note_destroy(struct replay *replay, const struct replay_thread *thread,
                         const struct replayed *coroutine) {
  if (!replay->is_survey || !coroutine->wait || !coroutine->awaiter_wait ||
      known_awaiter(coroutine))
    return;
  struct site_facts *facts = &replay->sites[coroutine->site->index];
  bool is_dropped = thread->depth && thread_top(thread)->slice.coroutine == coroutine->awaiter;
  *(is_dropped ? &facts->dropped_by_awaiter : &facts->kept_by_awaiter) = true;
}

struct replayed *replay_dropped_by(const struct replay *replay, const struct replayed *awaiter) {
  struct replayed *awaited = awaiter->awaited;
  if (replay->is_survey || !awaited || !awaited->wait || known_awaiter(awaited) != awaiter)
    return NULL;
  const struct site_facts *facts = &replay->sites[awaited->site->index];
  return facts->dropped_by_awaiter && !facts->kept_by_awaiter && !facts->was_resumed ? awaited
                                                                                     : NULL;
}

static bool waits_since_before(const struct live_coroutine *coroutine, uint64_t time_ns) {
  return coroutine->state == COINSTR_STATE_SUSPENDED && coroutine->since_ns < time_ns;
}

void replay_restate_waits(struct replay *replay, uint64_t time_ns) {
  for (unsigned i = 0; i < replay->records->len; i++)
    ((struct replayed *)replay->records->pdata[i])->wait = 0;
  for (uint32_t i = 0; !replay->is_survey && i < replay->live->count; i++) {
    const struct live_coroutine *waiter = &replay->live->coroutines[i];
    if (!waits_since_before(waiter, time_ns))
      continue;
    struct replayed *coroutine = replay_coroutine(replay, waiter->id, waiter->site);
    coroutine->site = waiter->site;
    coroutine->label = waiter->label;
    coroutine->wait = ++replay->waits;
    coroutine->since_ns = time_ns;
    coroutine->joins = coroutine->left_a_slice = false;
    add_live_edges(replay, coroutine, waiter);
  }
}

GPtrArray *replay_suspended(const struct replay *replay) {
  GPtrArray *by_depth[REPLAY_MAX_DEPTH + 1];
  for (unsigned depth = 0; depth <= REPLAY_MAX_DEPTH; depth++)
    by_depth[depth] = g_ptr_array_new();
  for (unsigned i = 0; i < replay->records->len; i++) {
    struct replayed *coroutine = replay->records->pdata[i];
    if (!coroutine->wait)
      continue;
    unsigned depth = 0;
    for (const struct replayed *outer = coroutine;
         depth < REPLAY_MAX_DEPTH && (outer = replayed_awaiter(outer));)
      depth++;
    g_ptr_array_add(by_depth[depth], coroutine);
  }
  for (unsigned depth = REPLAY_MAX_DEPTH; depth-- > 0;)
    g_ptr_array_extend_and_steal(by_depth[REPLAY_MAX_DEPTH], by_depth[depth]);
  return by_depth[REPLAY_MAX_DEPTH];
}
