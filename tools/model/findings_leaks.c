// A leak is a tree of the await graph that is still there at a normal exit.
#include "model/findings_sources.h"
#include "reader/names.h"

struct tree {
  uint64_t bytes;
  uint32_t frames;
  bool is_exempt; // A member was running, or was the parent process's to destroy.
};

// Trees that are alike. There may be millions, so they are added up before anything is named.
struct group {
  struct group_key {
    const struct site *site;
    const struct site *innermost; // NULL if it is `site`.
    uint32_t origin;
    uint32_t tid;
    uint64_t cause;
  } key;
  const struct live_coroutine *owner; // Of the first tree, as is its leaf.
  const struct live_coroutine *leaf;
  uint64_t count;
  uint64_t bytes;
  uint64_t frames;
};

struct census {
  const struct live *live;
  uint32_t *roots;    // By coroutine: one more than its root's index.
  struct tree *trees; // By root.
  uint8_t *owners;    // By site: 0 while unknown, and then one more than site_is_user_code.
  GHashTable *index;
  GPtrArray *groups;
};

static struct tree *tree_of(struct census *census, const struct live_coroutine *coroutine) {
  const struct live_coroutine *first = census->live->coroutines, *top = coroutine;
  while (top->waiter && !census->roots[top - first])
    top = top->waiter;
  uint32_t root = top->waiter ? census->roots[top - first] : (uint32_t)(top - first) + 1;
  for (; coroutine != top; coroutine = coroutine->waiter)
    census->roots[coroutine - first] = root;
  return &census->trees[root - 1];
}

static bool is_users(struct census *census, const struct site *site) {
  if (!census->owners[site->index])
    census->owners[site->index] = 1 + site_is_user_code(site);
  return census->owners[site->index] - 1;
}

static enum finding_cause cause_of(const struct live_coroutine *coroutine) {
  if (coroutine->state == COINSTR_STATE_FINISHED)
    return CAUSE_NEVER_DESTROYED;
  return is_await(coroutine->site) ? CAUSE_STILL_SUSPENDED : CAUSE_NEVER_STARTED;
}

// Libraries wrap the user's chain at both ends, and the outermost of the user's owns the rest.
static void count_tree(struct census *census, const struct live_coroutine *root) {
  const struct live_coroutine *owner = NULL, *innermost = NULL, *leaf = root;
  for (const struct live_coroutine *at = root; at && (at == root || at->waiter == leaf);
       at = at->awaited) {
    leaf = at;
    innermost = is_users(census, at->site) ? at : innermost;
    owner = owner ? owner : innermost;
  }
  const struct tree *tree = tree_of(census, root);
  if (tree->is_exempt || (leaf->awaited && tree_of(census, leaf->awaited)->is_exempt))
    return;
  owner = owner ? owner : root;
  bool waits_further_in = innermost && innermost != owner && is_await(innermost->site);
  struct group key = {.key = {owner->site, waits_further_in ? innermost->site : NULL, owner->origin,
                              leaf->tid, cause_of(owner)},
                      .owner = owner,
                      .leaf = leaf};
  struct group *group = g_hash_table_lookup(census->index, &key);
  if (!group) {
    group = g_memdup2(&key, sizeof key);
    g_hash_table_add(census->index, group);
    g_ptr_array_add(census->groups, group);
  }
  group->count++;
  group->bytes += tree->bytes;
  group->frames += tree->frames;
}

static unsigned hash_group(const void *pointer) {
  const struct group_key *key = pointer;
  return (key->site->index * 8191 + key->origin) * 8191 + key->tid + g_direct_hash(key->innermost);
}

static gboolean is_same_group(const void *a, const void *b) {
  const struct group_key *first = a, *second = b;
  return first->site == second->site && first->innermost == second->innermost &&
         first->origin == second->origin && first->tid == second->tid &&
         first->cause == second->cause;
}

static void submit_group(struct examination *examination, const struct group *group) {
  push_live_stack(examination, group->leaf);
  submit(examination, &(struct submission){.finding = {.kind = FINDING_LEAK,
                                                       .cause = group->key.cause,
                                                       .site = await_or_definition(group->key.site),
                                                       .places = {group->key.innermost},
                                                       .count = group->count,
                                                       .bytes = group->bytes,
                                                       .frames = group->frames},
                                           .moment = {.tid = group->key.tid,
                                                      .id = group->owner->id,
                                                      .ended_ns = trace_now(examination->trace)},
                                           .origin = group->key.origin});
}

// One whose await_suspend has not returned is as good as running.
static void exempt_suspending(struct census *census) {
  const struct trace *trace = census->live->trace;
  struct coinstr_thread_state_record state;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREAD_STATES); i++) {
    if (!trace_thread_state(trace, i, &state) || !state.suspending_site)
      continue;
    const struct live_coroutine *member = live_find(census->live, state.suspending_id);
    if (member)
      tree_of(census, member)->is_exempt = true;
  }
}

void find_leaks(struct examination *examination) {
  if (trace_status(examination->trace) != TRACE_EXITED ||
      trace_header(examination->trace)->end_signal)
    return;
  const struct live *live = examined_live(examination);
  g_autofree uint32_t *roots = g_new0(uint32_t, live->count);
  g_autofree struct tree *trees = g_new0(struct tree, live->count);
  g_autofree uint8_t *owners = g_new0(uint8_t, trace_count(live->trace, COINSTR_POOL_SITES) + 1);
  g_autoptr(GHashTable) index = g_hash_table_new(hash_group, is_same_group);
  g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(g_free);
  struct census census = {live, roots, trees, owners, index, groups};
  for (uint32_t i = 0; i < live->count; i++) {
    const struct live_coroutine *member = &live->coroutines[i];
    struct tree *tree = tree_of(&census, member);
    tree->bytes += live_bytes(member);
    tree->frames++;
    tree->is_exempt |=
        member->state == COINSTR_STATE_RUNNING || member->is_inherited || member->is_torn;
  }
  exempt_suspending(&census);
  for (uint32_t i = 0; i < live->count; i++)
    if (!live->coroutines[i].waiter)
      count_tree(&census, &live->coroutines[i]);
  for (unsigned i = 0; i < groups->len; i++)
    submit_group(examination, groups->pdata[i]);
}
