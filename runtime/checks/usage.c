#include "checks/usage.h"

#include "abi/trace_clock.h"
#include "base/shared.h"
#include "base/text.h"

#include <sys/resource.h>

enum { SAMPLE_TRIES = 4, QUICK_SAMPLE_NS = 100000 };

// The second field of schedstat. Returns false without /proc or a free descriptor.
static bool read_queued_ns(uint64_t *queued_ns) {
  char text[80];
  coinstr_read_file("/proc/thread-self/schedstat", text, sizeof text);
  const char *at = text;
  coinstr_parse_number(&at);
  if (*at++ != ' ')
    return false;
  *queued_ns = coinstr_parse_number(&at);
  return true;
}

// Returns whether the time in the queue is known. The costly read of it is needless for a thread
// that has not left its processor since `before`.
static bool sample(const struct coinstr_thread_usage *before, struct coinstr_thread_usage *usage,
                   struct paging *paging) {
  struct rusage counts;
  syscall(SYS_getrusage, RUSAGE_THREAD, &counts);
  *paging = (struct paging){(uint64_t)counts.ru_majflt, (uint64_t)counts.ru_inblock};
  usage->cpu_ns = coinstr_system_ns(CLOCK_THREAD_CPUTIME_ID);
  usage->voluntary_switches = (uint64_t)counts.ru_nvcsw;
  usage->involuntary_switches = (uint64_t)counts.ru_nivcsw;
  bool has_switched = usage->voluntary_switches != before->voluntary_switches ||
                      usage->involuntary_switches != before->involuntary_switches;
  return !has_switched || read_queued_ns(&usage->queued_ns);
}

struct off_cpu coinstr_update_usage(struct coinstr_thread_usage *usage, struct paging *paging,
                                    uint64_t until_ns) {
  const struct coinstr_thread_usage before = *usage;
  const struct paging paging_before = *paging;
  struct coinstr_thread_usage after = before;
  after.at_ns = until_ns;
  bool knows_queue = false;
  // A system call invites preemption, and figures from either side of one would not add up.
  for (int i = 0; i < SAMPLE_TRIES; i++) {
    uint64_t start_ns = after.at_ns;
    knows_queue = sample(&before, &after, paging);
    after.at_ns = coinstr_clock_now(&coinstr_header()->clock);
    if (coinstr_excess(after.at_ns, start_ns) < QUICK_SAMPLE_NS)
      break;
  }
  uint64_t off_cpu_ns =
      coinstr_excess(coinstr_excess(after.at_ns, before.at_ns), after.cpu_ns - before.cpu_ns);
  if (!knows_queue && after.involuntary_switches != before.involuntary_switches)
    after.queued_ns += off_cpu_ns;
  uint64_t sleeps = after.voluntary_switches - before.voluntary_switches;
  // A thread that never slept was kept from running, if only by a hypervisor.
  uint64_t queued_ns = sleeps ? coinstr_excess(after.queued_ns, before.queued_ns) : off_cpu_ns;
  // Waiting for a page is slow, but it is no call. A fresh page of the trace is a major fault too,
  // though one that reads nothing and does not sleep.
  bool has_read = paging->blocks_read != paging_before.blocks_read;
  bool has_called = sleeps > (has_read ? paging->major_faults - paging_before.major_faults : 0);
  *usage = after;
  return (struct off_cpu){coinstr_excess(queued_ns, coinstr_excess(after.at_ns, until_ns)),
                          has_called ? coinstr_excess(off_cpu_ns, queued_ns) : 0};
}
