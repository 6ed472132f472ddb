#include "process.h"

#include "clock.h"
#include "graves.h"
#include "lane.h"
#include "modules.h"
#include "text.h"
#include "trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>

struct process coinstr_process;

static void configure(void) {
  static bool configured;
  if (configured)
    return;
  configured = true;
  coinstr_parse_options(&coinstr_process.options, secure_getenv("COINSTR_OPTIONS"));
  if (!coinstr_process.options.enabled)
    PUBLISH(coinstr_process.state, PROCESS_UNTRACED);
  coinstr_note_directory();
}

static void describe_process(struct coinstr_trace_header *header) {
  const struct options *options = &coinstr_process.options;
  header->pid = (uint32_t)syscall(SYS_getpid);
  header->parent_pid = (uint32_t)syscall(SYS_getppid);
  header->history_bytes = options->history;
  header->stall_ns = options->stall;
  header->blocked_ns = options->blocked;
  syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", header->program, sizeof header->program - 1);
  static struct utsname system;
  syscall(SYS_uname, &system);
  struct text host = TEXT_IN(header->host);
  coinstr_append(&host, system.nodename);
}

static bool create_trace(void) {
  // The clock is calibrated over the time that the file takes to create.
  struct clock_sample first = coinstr_sample_clock();
  struct coinstr_trace_header *header = coinstr_dig_graveyard() ? coinstr_create_file() : NULL;
  if (!header) {
    WARN("there is no memory for a trace; the program runs untraced");
    return false;
  }
  describe_process(header);
  coinstr_start_clock(header, first);
  coinstr_copy(header->magic, COINSTR_TRACE_MAGIC, sizeof header->magic);
  PUBLISH(header->version, COINSTR_TRACE_VERSION);
  coinstr_process.header = header;
  return true;
}

bool coinstr_start_tracing(void) {
  if (ACQUIRE(coinstr_process.state) == PROCESS_IDLE) {
    coinstr_lock_process();
    configure();
    if (coinstr_process.state == PROCESS_IDLE)
      PUBLISH(coinstr_process.state, create_trace() ? PROCESS_TRACING : PROCESS_UNTRACED);
    coinstr_unlock_process();
  }
  return ACQUIRE(coinstr_process.state) == PROCESS_TRACING;
}

// Early, before the program can change its environment or directory.
__attribute__((constructor(101))) static void on_load(void) {
  int saved_errno = errno;
  coinstr_lock_process();
  configure();
  coinstr_unlock_process();
  errno = saved_errno;
}

// The lowest priority runs last, after atexit handlers and static destructors.
__attribute__((destructor(101))) static void on_normal_exit(void) {
  struct coinstr_trace_header *header = coinstr_process.header;
  if (ACQUIRE(coinstr_process.state) != PROCESS_TRACING || header->pid != syscall(SYS_getpid))
    return;
  struct lane *lane = coinstr_enter();
  if (lane) {
    coinstr_name_thread(lane);
    coinstr_record_modules();
    coinstr_leave(lane);
  }
  header->end_ns = coinstr_clock_now(&header->clock);
  coinstr_note_drift(header);
  __atomic_fetch_or(&header->flags, COINSTR_TRACE_EXITED, __ATOMIC_RELEASE); // Publishes end_ns.
}
