#include "findings/usage.h"

#include "base/system.h"
#include "base/text.h"
#include "trace_clock.h"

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

static uint64_t excess(uint64_t amount, uint64_t over) {
  return amount > over ? amount - over : 0;
}

static bool has_switched(const struct coinstr_thread_usage *a,
                         const struct coinstr_thread_usage *b) {
  return a->voluntary_switches != b->voluntary_switches ||
         a->involuntary_switches != b->involuntary_switches;
}

// Returns whether the time in the queue is known. The costly read of it is needless for a thread
// that never left its CPU.
static bool sample(const struct lane *lane, struct coinstr_thread_usage *usage,
                   struct paging *paging) {
  struct rusage counts;
  syscall(SYS_getrusage, RUSAGE_THREAD, &counts);
  *paging = (struct paging){(uint64_t)counts.ru_majflt, (uint64_t)counts.ru_inblock};
  usage->cpu_ns = coinstr_system_ns(CLOCK_THREAD_CPUTIME_ID);
  usage->voluntary_switches = (uint64_t)counts.ru_nvcsw;
  usage->involuntary_switches = (uint64_t)counts.ru_nivcsw;
  return !has_switched(usage, &lane->shared.usage) || read_queued_ns(&usage->queued_ns);
}

struct absence coinstr_update_usage(struct lane *lane) {
  const struct coinstr_thread_usage before = lane->shared.usage;
  struct coinstr_thread_usage usage = before;
  usage.at_ns = lane->shared.now_ns;
  struct paging paging = {0};
  bool knows_queue = false;
  // A system call invites preemption, and figures from either side of one would not add up.
  for (int i = 0; i < SAMPLE_TRIES; i++) {
    uint64_t start_ns = usage.at_ns;
    knows_queue = sample(lane, &usage, &paging);
    usage.at_ns = coinstr_clock_now(&lane->clock);
    if (excess(usage.at_ns, start_ns) < QUICK_SAMPLE_NS)
      break;
  }
  uint64_t absent_ns = excess(excess(usage.at_ns, before.at_ns), usage.cpu_ns - before.cpu_ns);
  if (!knows_queue && usage.involuntary_switches != before.involuntary_switches)
    usage.queued_ns += absent_ns;
  uint64_t sleeps = usage.voluntary_switches - before.voluntary_switches;
  // A thread that never slept was kept from running, if only by a hypervisor.
  uint64_t queued_ns = sleeps ? excess(usage.queued_ns, before.queued_ns) : absent_ns;
  // Waiting for a page is slow, but it is no call. A fresh page of the trace is a major fault too,
  // though one that reads nothing and does not sleep.
  bool has_read = paging.blocks_read != lane->paging.blocks_read;
  bool has_called = sleeps > (has_read ? paging.major_faults - lane->paging.major_faults : 0);
  lane->shared.usage = usage;
  lane->paging = paging;
  return (struct absence){excess(queued_ns, excess(usage.at_ns, lane->shared.now_ns)),
                          has_called ? excess(absent_ns, queued_ns) : 0};
}
