#include "usage.h"

#include "system.h"
#include "text.h"
#include "trace_clock.h"

#include <sys/resource.h>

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

struct absence coinstr_update_usage(struct coinstr_thread_usage *usage, uint64_t now_ns) {
  struct rusage counts;
  syscall(SYS_getrusage, RUSAGE_THREAD, &counts);
  struct coinstr_thread_usage before = *usage;
  usage->at_ns = now_ns;
  usage->cpu_ns = coinstr_system_ns(CLOCK_THREAD_CPUTIME_ID);
  usage->voluntary_switches = (uint64_t)counts.ru_nvcsw;
  usage->involuntary_switches = (uint64_t)counts.ru_nivcsw;
  bool slept = usage->voluntary_switches != before.voluntary_switches;
  bool was_preempted = usage->involuntary_switches != before.involuntary_switches;
  uint64_t absent_ns = excess(now_ns - before.at_ns, usage->cpu_ns - before.cpu_ns);
  // The costly read is needless for a thread that never left its CPU.
  if ((slept || was_preempted) && !read_queued_ns(&usage->queued_ns) && was_preempted)
    usage->queued_ns += absent_ns;
  // A thread that never slept was kept from running, if only by a hypervisor.
  uint64_t queued_ns = slept ? excess(usage->queued_ns, before.queued_ns) : absent_ns;
  return (struct absence){queued_ns, excess(absent_ns, queued_ns)};
}
