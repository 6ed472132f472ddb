#include "findings.h"

#include "pools.h"
#include "process.h"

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

// Creators may be running elsewhere, so each counts only if it still has its ID afterwards.
static void note_creators(struct coinstr_finding_record *finding,
                          const struct occurrence *occurrence) {
  const coroutine_record *coroutine = occurrence->coroutine;
  if (coroutine && coroutine->id != occurrence->id)
    coroutine = NULL;
  for (unsigned i = 0; i < COINSTR_FINDING_STACK_DEPTH; i++) {
    uint64_t creator_id = coroutine ? PEEK(coroutine->creator_id) : 0;
    coroutine = creator_id ? (const coroutine_record *)PEEK(coroutine->creator_address) : NULL;
    uint32_t place = coroutine ? ACQUIRE(coroutine->place) : 0;
    if (!place || PEEK(coroutine->id) != creator_id)
      coroutine = NULL;
    finding->creators[i] = coroutine ? place & COINSTR_SITE_MASK : 0;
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

void coinstr_raise_ongoing(const struct lane *lane, struct ongoing *ongoing,
                           const struct occurrence *occurrence) {
  if (!ongoing->ns) {
    *ongoing = (struct ongoing){coinstr_raise(lane, occurrence), occurrence->ns};
  } else if (ongoing->finding && occurrence->ns > ongoing->ns) {
    ongoing->finding->total_ns += occurrence->ns - ongoing->ns;
    note_if_worst(ongoing->finding, lane, occurrence);
    ongoing->ns = occurrence->ns;
  }
}
