#include "checks/findings.h"

#include "base/shared.h"
#include "store/pools.h"

static struct coinstr_finding_record *find_group(const struct thread_state *thread,
                                                 const struct occurrence *occurrence) {
  struct table *groups = STATE_IN(coinstr_shared->trace.findings, struct table);
  uint32_t parts[] = {occurrence->kind, occurrence->site, occurrence->other_site,
                      occurrence->call_site, thread->record.thread};
  uint64_t key = coinstr_hash_bytes(parts, sizeof parts);
  coinstr_lock();
  struct coinstr_finding_record *finding =
      (struct coinstr_finding_record *)coinstr_table_find(groups, key);
  if (!finding && (finding = coinstr_take_records(COINSTR_POOL_FINDINGS, 1).first)) {
    finding->site = occurrence->site;
    finding->other_site = occurrence->other_site;
    finding->call_site = occurrence->call_site;
    finding->thread = thread->record.thread;
    coinstr_table_add(groups, key, (uint64_t)finding);
  }
  coinstr_unlock();
  return finding;
}

const coroutine_record *coinstr_parent_of(const coroutine_record *child) {
  const coroutine_record *starter = (const coroutine_record *)PEEK(child->starter_address);
  const coroutine_record *creator = (const coroutine_record *)PEEK(child->creator_address);
  uint16_t starter_version = PEEK(child->starter_version);
  if (starter_version && starter && (uint16_t)(PEEK(starter->version) | 1) == starter_version)
    return starter;
  return creator && PEEK(creator->id) == PEEK(child->creator_id) ? creator : NULL;
}

static uint32_t position_above(const coroutine_record *parent, const coroutine_record *child) {
  bool awaits = coinstr_state_of(parent) == COINSTR_STATE_SUSPENDED &&
                (coinstr_points_at(PEEK(parent->awaited[0]), child) ||
                 coinstr_points_at(PEEK(parent->awaited[1]), child));
  awaits |= coinstr_state_of(child) == COINSTR_STATE_RUNNING && coinstr_outer_of(child) == parent;
  return coinstr_position_of(parent) | (awaits ? COINSTR_POSITION_AWAITS_CHILD : 0);
}

static void note_parents(struct coinstr_finding_record *finding,
                         const struct occurrence *occurrence) {
  const coroutine_record *child = occurrence->coroutine;
  if (child && child->id != occurrence->id)
    child = NULL;
  for (unsigned i = 0; i < COINSTR_FINDING_STACK_DEPTH; i++) {
    const coroutine_record *parent = child ? coinstr_parent_of(child) : NULL;
    uint32_t position = parent ? position_above(parent, child) : 0;
    // It may be running elsewhere, so it counts only if it is still the parent after that look.
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    child = parent && coinstr_parent_of(child) == parent ? parent : NULL;
    finding->parents[i] = child ? position : 0;
  }
}

static void note_if_worst(struct coinstr_finding_record *finding, const struct thread_state *thread,
                          const struct occurrence *occurrence) {
  if (finding->kind && occurrence->ns <= finding->max_ns)
    return;
  finding->max_ns = occurrence->ns;
  finding->ended_ns = thread->record.now_ns;
  finding->id = occurrence->id;
  note_parents(finding, occurrence);
}

// A group belongs to one thread, so it is updated without the lock.
struct coinstr_finding_record *coinstr_raise(const struct thread_state *thread,
                                             const struct occurrence *occurrence) {
  struct coinstr_finding_record *finding =
      coinstr_is_set_up(thread) ? find_group(thread, occurrence) : NULL;
  if (!finding) {
    coinstr_count_loss(COINSTR_LOST_FINDINGS, 1);
    return NULL;
  }
  finding->count++;
  finding->total_ns += occurrence->ns;
  note_if_worst(finding, thread, occurrence);
  PUBLISH(finding->kind, occurrence->kind);
  return finding;
}

static void retract(struct ongoing *ongoing) {
  struct coinstr_finding_record *finding = ongoing->finding;
  finding->total_ns -= ongoing->ns;
  if (--finding->count == 0)
    finding->max_ns = 0;
  ongoing->ns = 0;
}

void coinstr_raise_ongoing(const struct thread_state *thread, struct ongoing *ongoing,
                           const struct occurrence *occurrence) {
  // A slice that has ended moves to the group of the site where it did.
  if (ongoing->ns && ongoing->finding && !ongoing->finding->site && occurrence->site)
    retract(ongoing);
  if (!ongoing->ns) {
    *ongoing = (struct ongoing){coinstr_raise(thread, occurrence), occurrence->ns};
  } else if (ongoing->finding && occurrence->ns > ongoing->ns) {
    ongoing->finding->total_ns += occurrence->ns - ongoing->ns;
    note_if_worst(ongoing->finding, thread, occurrence);
    ongoing->ns = occurrence->ns;
  }
}
