#include "process/process.h"

#include "base/text.h"
#include "findings/graves.h"
#include "process/clock.h"
#include "process/fork.h"
#include "process/run.h"
#include "process/warn.h"
#include "storage/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>

enum { LEAST_HISTORY = 4 * COINSTR_BLOCK_BYTES };

// Stands in until this copy of the runtime has joined the process, and for good if untraced.
static struct process placeholder;
struct process *coinstr_process_address = &placeholder;
bool coinstr_is_disabled;
static bool has_joined;

static void configure(struct process *process) {
  process->standard_error = coinstr_identify(STDERR_FILENO);
  coinstr_parse_options(&process->options, secure_getenv("COINSTR_OPTIONS"));
  if (process->options.history && process->options.history < LEAST_HISTORY)
    process->options.history = LEAST_HISTORY;
  syscall(SYS_getcwd, process->directory, sizeof process->directory);
  process->loaded_ns = coinstr_system_ns(CLOCK_REALTIME);
}

// Mapped, not static, also since LeakSanitizer would take the addresses in it for references.
static struct process *found_process(void) {
  configure(&placeholder);
  if (!placeholder.options.enabled)
    return NULL;
  struct process *process = coinstr_map(sizeof *process);
  if (!process) {
    WARN("there is no memory for a trace; the program runs untraced");
    return NULL;
  }
  coinstr_copy(process, &placeholder, offsetof(struct process, lock));
  coinstr_mark_process(process);
  coinstr_prepare_descriptor();
  return process;
}

// Early, before the program can change its environment or directory. An even earlier constructor
// that reaches a probe comes here first.
__attribute__((constructor(101))) static void join_process(void) {
  if (has_joined)
    return;
  has_joined = true;
  int saved_errno = errno;
  struct process *process = coinstr_find_marked_process();
  if (process)
    process->has_had_copies = true;
  else
    process = found_process();
  if (process) {
    ADD(process->copies, 1);
    // In a library that was loaded anew, which its unloading had taken for the end.
    if (ACQUIRE(process->state) == PROCESS_TRACING) {
      __atomic_fetch_and(&process->trace.header->flags, ~COINSTR_TRACE_EXITED, __ATOMIC_RELAXED);
      process->trace.header->end_ns = 0;
    }
    coinstr_process_address = process;
    coinstr_handle_forks();
  } else {
    placeholder.state = PROCESS_UNTRACED;
    coinstr_is_disabled = true;
  }
  errno = saved_errno;
}

static void describe_process(struct coinstr_trace_header *header) {
  const struct options *options = &coinstr_process.options;
  header->pid = (uint32_t)syscall(SYS_getpid);
  header->parent_pid = (uint32_t)syscall(SYS_getppid);
  header->run_id = coinstr_run_id();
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
  if (!coinstr_process.graves)
    coinstr_process.graves = coinstr_map(sizeof(struct grave) << GRAVE_BITS);
  if (!coinstr_process.graves || !coinstr_create_file() || !coinstr_inherit_chunks()) {
    if (!coinstr_process.trace.file.has_warned)
      WARN("there is no memory for a trace; the program runs untraced");
    return false;
  }
  struct coinstr_trace_header *header = coinstr_header();
  describe_process(header);
  coinstr_start_clock(header, first);
  coinstr_copy(header->magic, COINSTR_TRACE_MAGIC, sizeof header->magic);
  PUBLISH(header->version, COINSTR_TRACE_VERSION);
  return true;
}

bool coinstr_start_tracing(void) {
  join_process();
  if (ACQUIRE(coinstr_process.state) == PROCESS_IDLE) {
    coinstr_lock_process();
    if (coinstr_process.state == PROCESS_IDLE)
      PUBLISH(coinstr_process.state, create_trace() ? PROCESS_TRACING : PROCESS_UNTRACED);
    coinstr_unlock_process();
  }
  return ACQUIRE(coinstr_process.state) == PROCESS_TRACING;
}

// The lowest priority runs last, after atexit handlers and static destructors. The process ID
// differs after vfork.
__attribute__((destructor(101))) static void on_normal_exit(void) {
  bool is_last_copy = ADD(coinstr_process.copies, -1) == 1;
  struct coinstr_trace_header *header = coinstr_header();
  if (!is_last_copy || ACQUIRE(coinstr_process.state) != PROCESS_TRACING ||
      header->pid != syscall(SYS_getpid))
    return;
  int saved_errno = errno;
  if (coinstr_own_lane)
    coinstr_name_thread(coinstr_own_lane);
  header->last_pid = coinstr_last_pid();
  header->end_ns = coinstr_clock_now(&header->clock);
  coinstr_note_drift(header);
  __atomic_fetch_or(&header->flags, COINSTR_TRACE_EXITED, __ATOMIC_RELEASE); // Publishes end_ns.
  errno = saved_errno;
}
