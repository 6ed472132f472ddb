#include "checks/stalls.h"

#include "base/lock.h"
#include "base/shared.h"
#include "checks/findings.h"
#include "checks/usage.h"
#include "core/hooks.h"

enum { EPOCHS_PER_THRESHOLD = 8, MIN_EPOCH_NS = 20000, ACCOUNTS = 8 };
enum { COMPARED_SLICES = 64, MAX_WALK = 1 << 20 };

// What a slice that outlasts an epoch has done other than compute.
struct slice_account {
  uint64_t id; // With its base, this tells one slice from all others.
  uint64_t slice_base_ns;
  uint64_t uncharged_ns; // Preempted, or spent on work that is not the slice's own.
  uint64_t slept_ns;
  struct ongoing stall;
  struct ongoing blocking;
};

struct chain_account {
  uint64_t start_ns;
  uint64_t uncharged_ns; // Preempted, or reported as a stall of another kind.
  struct ongoing stall;
};

struct stall_check {
  struct paging paging;
  struct chain_account chain;
  uint32_t accounts_opened;
  struct slice_account slices[ACCOUNTS];
};

static struct stall_check *check_of(struct thread_state *thread) {
  return STATE_IN(thread->features.stalls, struct stall_check);
}

void coinstr_start_stall_check(struct thread_state *thread) {
  const struct options *options = &coinstr_shared->options;
  thread->long_slice_ns = coinstr_min(options->stall, options->blocked);
  uint64_t epoch_ns = thread->long_slice_ns / EPOCHS_PER_THRESHOLD;
  thread->epoch_length_ns = coinstr_max(epoch_ns, MIN_EPOCH_NS);
  // A count that no thread can have, so that every figure is read afresh.
  thread->record.usage = (struct coinstr_thread_usage){.voluntary_switches = UINT64_MAX};
  coinstr_update_usage(&thread->record.usage, &check_of(thread)->paging, thread->record.now_ns);
  coinstr_overhead_ns = 0;
}

static struct slice_account *account_of(struct thread_state *thread,
                                        const coroutine_record *coroutine) {
  struct stall_check *check = check_of(thread);
  for (struct slice_account *open = check->slices; open < check->slices + ACCOUNTS; open++)
    if (open->id == coroutine->id && open->slice_base_ns == coroutine->slice_base_ns)
      return open;
  // The first is kept for the outermost slice, which may outlast any number of nested ones.
  bool is_outermost = !coinstr_runs_on(coroutine, thread) || !coinstr_outer_of(coroutine);
  unsigned slot = is_outermost ? 0 : 1 + check->accounts_opened++ % (ACCOUNTS - 1);
  check->slices[slot] =
      (struct slice_account){coroutine->id, coroutine->slice_base_ns, 0, 0, {0}, {0}};
  return &check->slices[slot];
}

static struct chain_account *present_chain(struct thread_state *thread) {
  struct chain_account *chain = &check_of(thread)->chain;
  if (chain->start_ns != thread->chain_start_ns)
    *chain = (struct chain_account){.start_ns = thread->chain_start_ns};
  return chain;
}

static void judge_await_suspend(struct thread_state *thread, uint32_t site, uint64_t busy_ns,
                                uint64_t slept_ns) {
  struct occurrence occurrence = {.site = site};
  // After an inline resume, the last to suspend is some other coroutine.
  if (coinstr_suspending_site(thread) == site) {
    occurrence.id = thread->record.suspending_id;
    occurrence.coroutine = thread->last;
  }
  if (busy_ns >= coinstr_shared->options.stall) {
    occurrence.kind = COINSTR_FINDING_SLOW_AWAIT_SUSPEND;
    occurrence.ns = busy_ns;
    coinstr_raise(thread, &occurrence);
    present_chain(thread)->uncharged_ns += busy_ns;
  }
  if (slept_ns >= coinstr_shared->options.blocked) {
    occurrence.kind = COINSTR_FINDING_BLOCKED_AWAIT_SUSPEND;
    occurrence.ns = slept_ns;
    coinstr_raise(thread, &occurrence);
  }
}

// `site` is where the slice ends, or 0 if it goes on.
static void judge_slice(struct thread_state *thread, const coroutine_record *coroutine,
                        uint32_t site) {
  struct slice_account *account = account_of(thread, coroutine);
  uint64_t busy_ns = coinstr_excess(coinstr_run_so_far(thread, coroutine), account->uncharged_ns);
  struct occurrence occurrence = {
      .site = site, .other_site = coroutine->site, .id = coroutine->id, .coroutine = coroutine};
  if (busy_ns >= coinstr_shared->options.stall) {
    present_chain(thread)->uncharged_ns += coinstr_excess(busy_ns, account->stall.ns);
    occurrence.kind = COINSTR_FINDING_LONG_SLICE;
    occurrence.ns = busy_ns;
    coinstr_raise_ongoing(thread, &account->stall, &occurrence);
  }
  if (account->slept_ns >= coinstr_shared->options.blocked) {
    occurrence.kind = COINSTR_FINDING_BLOCKED_SLICE;
    occurrence.ns = account->slept_ns;
    coinstr_raise_ongoing(thread, &account->blocking, &occurrence);
  }
}

void coinstr_on_long_slice(struct thread_state *thread, const coroutine_record *coroutine,
                           uint32_t site) {
  judge_slice(thread, coroutine, site);
}

// The own time of the longest open slice, which may yet be reported as a stall of its own.
static uint64_t longest_open_slice_ns(const struct thread_state *thread, bool is_leaving) {
  uint64_t longest_ns = 0, nested_ns = 0;
  const coroutine_record *coroutine = coinstr_current(thread);
  for (unsigned i = 0; i < COMPARED_SLICES && coinstr_runs_on(coroutine, thread); i++) {
    uint64_t own_ns = coinstr_excess(coinstr_run_so_far(thread, coroutine), nested_ns);
    bool ends_short = i == 0 && is_leaving && own_ns < coinstr_shared->options.stall;
    longest_ns = ends_short ? 0 : coinstr_max(longest_ns, own_ns);
    nested_ns += own_ns;
    coroutine = coinstr_outer_of(coroutine);
  }
  return longest_ns;
}

// The coroutine whose loop makes the chain: the furthest ancestor that has run since `since_ns`.
// Those that ran only earlier merely led up to the loop.
static const coroutine_record *find_chain_head(const struct thread_state *thread,
                                               uint64_t since_ns) {
  const coroutine_record *head = NULL;
  unsigned steps = 0;
  for (const coroutine_record *running = coinstr_current(thread);
       coinstr_runs_on(running, thread) && steps++ < MAX_WALK; running = coinstr_outer_of(running))
    head = running;
  const coroutine_record *next = head ? coinstr_parent_of(head) : thread->last;
  if (!head && next->status != thread->status[COINSTR_STATE_SUSPENDED])
    next = coinstr_parent_of(next);
  for (; next && next->status == thread->status[COINSTR_STATE_SUSPENDED] &&
         next->since_ns >= since_ns && steps++ < MAX_WALK;
       next = coinstr_parent_of(next))
    head = next;
  return head;
}

static void judge_chain(struct thread_state *thread, bool is_leaving) {
  struct chain_account *chain = present_chain(thread);
  uint64_t length_ns = coinstr_excess(thread->record.now_ns, chain->start_ns);
  uint64_t ns = coinstr_excess(length_ns, chain->uncharged_ns);
  if (ns >= coinstr_shared->options.stall)
    ns = coinstr_excess(ns, longest_open_slice_ns(thread, is_leaving));
  if (ns < coinstr_shared->options.stall)
    return;
  const coroutine_record *head = find_chain_head(thread, chain->start_ns + length_ns / 2);
  if (head)
    coinstr_raise_ongoing(thread, &chain->stall,
                          &(struct occurrence){.kind = COINSTR_FINDING_LONG_CHAIN,
                                               .site = head->site,
                                               .ns = ns,
                                               .id = head->id,
                                               .coroutine = head});
}

void coinstr_on_epoch(struct thread_state *thread, struct time_owner owner, uint64_t gap_ns) {
  struct off_cpu off_cpu =
      coinstr_update_usage(&thread->record.usage, &check_of(thread)->paging, thread->record.now_ns);
  // Whether the runtime's own work slept is not known, so any sleep is first put down to it.
  uint64_t uncharged_ns = off_cpu.queued_ns + coinstr_overhead_ns;
  uint64_t busy_ns = coinstr_excess(gap_ns, uncharged_ns);
  uint64_t slept_ns = coinstr_min(coinstr_excess(off_cpu.slept_ns, coinstr_overhead_ns), busy_ns);
  coinstr_overhead_ns = 0;
  // Some of that may date from before the chain.
  uint64_t chain_ns = coinstr_excess(thread->record.now_ns, thread->chain_start_ns);
  present_chain(thread)->uncharged_ns += coinstr_min(uncharged_ns, chain_ns);

  if (owner.suspending_site)
    judge_await_suspend(thread, owner.suspending_site, busy_ns, slept_ns);
  else if (!owner.running && busy_ns > thread->epoch_length_ns / 2)
    thread->chain_start_ns = thread->record.now_ns; // The thread was back in its scheduler.

  if (owner.running) {
    struct slice_account *account = account_of(thread, owner.running);
    account->uncharged_ns += owner.suspending_site ? gap_ns : gap_ns - busy_ns;
    account->slept_ns += owner.suspending_site ? 0 : slept_ns;
  }
  // A slice may never end, and only the runtime knows how much of it was not its fault.
  if (!owner.is_leaving && coinstr_runs_on(owner.running, thread) &&
      coinstr_run_so_far(thread, owner.running) >= thread->long_slice_ns)
    judge_slice(thread, owner.running, 0);
  judge_chain(thread, owner.is_leaving);
}
