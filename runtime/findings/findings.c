#include "findings/findings.h"

#include "probes/transitions.h"
#include "process/process.h"
#include "storage/pools.h"

static struct coinstr_finding_record *find_group(const struct lane *lane,
                                                 const struct occurrence *occurrence) {
  uint32_t parts[] = {occurrence->kind, occurrence->site, occurrence->other_site,
                      occurrence->call_site, lane->shared.thread};
  uint64_t key = coinstr_hash_bytes(parts, sizeof parts);
  coinstr_lock_process();
  struct coinstr_finding_record *finding =
      (struct coinstr_finding_record *)coinstr_table_find(&coinstr_process.trace.findings, key);
  if (!finding && (finding = coinstr_take_records(COINSTR_POOL_FINDINGS, 1).first)) {
    finding->site = occurrence->site;
    finding->other_site = occurrence->other_site;
    finding->call_site = occurrence->call_site;
    finding->thread = lane->shared.thread;
    coinstr_table_add(&coinstr_process.trace.findings, key, (uint64_t)finding);
  }
  coinstr_unlock_process();
  return finding;
}

// Creators may be running elsewhere, so each counts only if it is still the same afterwards.
static uint32_t place_of_creator(const coroutine_record *creator, const coroutine_record *child) {
  uint32_t place = ACQUIRE(creator->place) & ~(uint32_t)COINSTR_PLACE_AWAITS_CHILD;
  bool awaits = place >> COINSTR_PLACE_STATE_SHIFT == COINSTR_STATE_SUSPENDED &&
                (coinstr_points_at(ACQUIRE(creator->awaited[0]), child) ||
                 coinstr_points_at(ACQUIRE(creator->awaited[1]), child));
  awaits |= PEEK(child->place) >> COINSTR_PLACE_STATE_SHIFT == COINSTR_STATE_RUNNING &&
            ACQUIRE(child->outer_address) == (uint64_t)creator;
  uint16_t starter_version = PEEK(child->starter_version);
  if (starter_version ? (uint16_t)(PEEK(creator->version) | 1) != starter_version
                      : PEEK(creator->id) != PEEK(child->creator_id))
    return 0;
  return awaits ? place | COINSTR_PLACE_AWAITS_CHILD : place;
}

static void note_creators(struct coinstr_finding_record *finding,
                          const struct occurrence *occurrence) {
  const coroutine_record *child = occurrence->coroutine;
  if (child && child->id != occurrence->id)
    child = NULL;
  for (unsigned i = 0; i < COINSTR_FINDING_STACK_DEPTH; i++) {
    const coroutine_record *creator =
        child ? (const coroutine_record *)PEEK(child->creator_address) : NULL;
    finding->creators[i] = creator ? place_of_creator(creator, child) : 0;
    child = finding->creators[i] ? creator : NULL;
  }
}

static void note_if_worst(struct coinstr_finding_record *finding, const struct lane *lane,
                          const struct occurrence *occurrence) {
  if (finding->kind && occurrence->ns <= finding->max_ns)
    return;
  finding->max_ns = occurrence->ns;
  finding->ended_ns = lane->shared.now_ns;
  finding->id = occurrence->id;
  note_creators(finding, occurrence);
}

// A group belongs to one thread, so it is updated without the lock.
struct coinstr_finding_record *coinstr_raise(const struct lane *lane,
                                             const struct occurrence *occurrence) {
  struct coinstr_finding_record *finding = find_group(lane, occurrence);
  if (!finding) {
    coinstr_count_loss(COINSTR_LOST_FINDINGS, 1);
    return NULL;
  }
  finding->count++;
  finding->total_ns += occurrence->ns;
  note_if_worst(finding, lane, occurrence);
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

void coinstr_raise_ongoing(const struct lane *lane, struct ongoing *ongoing,
                           const struct occurrence *occurrence) {
  // A slice that has ended moves to the group of the site where it did.
  if (ongoing->ns && ongoing->finding && !ongoing->finding->site && occurrence->site)
    retract(ongoing);
  if (!ongoing->ns) {
    *ongoing = (struct ongoing){coinstr_raise(lane, occurrence), occurrence->ns};
  } else if (ongoing->finding && occurrence->ns > ongoing->ns) {
    ongoing->finding->total_ns += occurrence->ns - ongoing->ns;
    note_if_worst(ongoing->finding, lane, occurrence);
    ongoing->ns = occurrence->ns;
  }
}
