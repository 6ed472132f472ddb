#include "process/process.h"

#include "base/calibration.h"
#include "base/lock.h"
#include "base/text.h"
#include "base/warn.h"
#include "checks/freed_frames.h"
#include "process/fork.h"
#include "process/threads.h"
#include "store/run.h"
#include "store/trace_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>

enum { LEAST_HISTORY = 4 * COINSTR_BLOCK_BYTES };

static bool has_joined;

static void configure(struct shared *shared) {
  shared->standard_error = coinstr_identify(STDERR_FILENO);
  coinstr_parse_options(&shared->options, secure_getenv("COINSTR_OPTIONS"));
  if (shared->options.history && shared->options.history < LEAST_HISTORY)
    shared->options.history = LEAST_HISTORY;
  syscall(SYS_getcwd, shared->directory, sizeof shared->directory);
  shared->loaded_ns = coinstr_system_ns(CLOCK_REALTIME);
}

// Mapped, not static, also since LeakSanitizer would take the addresses in it for references.
static struct shared *make_shared_state(void) {
  configure(coinstr_shared);
  if (!coinstr_shared->options.enabled)
    return NULL;
  struct shared *shared = coinstr_map(sizeof *shared);
  if (!shared) {
    WARN("there is no memory for a trace; the program runs untraced");
    return NULL;
  }
  coinstr_copy(shared, coinstr_shared, offsetof(struct shared, lock));
  coinstr_mark_process(shared);
  coinstr_prepare_descriptor();
  return shared;
}

// Early, before the program can change its environment or directory. An even earlier constructor
// that reaches a probe comes here first.
__attribute__((constructor(101))) static void join_process(void) {
  if (has_joined)
    return;
  has_joined = true;
  int saved_errno = errno;
  struct shared *shared = coinstr_find_marked_process();
  if (shared)
    shared->has_had_copies = true;
  else
    shared = make_shared_state();
  if (shared) {
    ADD(shared->copies, 1);
    // In a library that was loaded anew, which its unloading had taken for the end.
    if (ACQUIRE(shared->state) == PROCESS_TRACING) {
      __atomic_fetch_and(&shared->trace.header->flags, ~COINSTR_TRACE_EXITED, __ATOMIC_RELAXED);
      shared->trace.header->end_ns = 0;
    }
    coinstr_shared = shared;
    coinstr_handle_forks();
  } else {
    coinstr_shared->state = PROCESS_UNTRACED;
    coinstr_is_disabled = true;
  }
  errno = saved_errno;
}

static void describe_process(struct coinstr_trace_header *header) {
  const struct options *options = &coinstr_shared->options;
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

static void start_clock(struct coinstr_trace_header *header, struct clock_sample first) {
  header->clock = coinstr_inherited_clock();
  if (!header->clock.first_tick)
    header->clock = coinstr_choose_clock(first);
  header->start_ns = coinstr_clock_now(&header->clock);
  header->start_monotonic_ns = coinstr_system_ns(CLOCK_MONOTONIC);
  header->start_boottime_ns = coinstr_system_ns(CLOCK_BOOTTIME);
  header->start_realtime_ns = coinstr_system_ns(CLOCK_REALTIME);
  coinstr_note_drift(header);
}

static bool create_trace(void) {
  // The clock is calibrated over the time that the file takes to create.
  struct clock_sample first = coinstr_sample_clock();
  if (!coinstr_find_freed_frames() || !coinstr_create_file() || !coinstr_inherit_chunks()) {
    coinstr_warn_of_no_memory();
    return false;
  }
  struct coinstr_trace_header *header = coinstr_header();
  describe_process(header);
  start_clock(header, first);
  coinstr_copy(header->magic, COINSTR_TRACE_MAGIC, sizeof header->magic);
  PUBLISH(header->version, COINSTR_TRACE_VERSION);
  return true;
}

bool coinstr_start_tracing(void) {
  join_process();
  if (ACQUIRE(coinstr_shared->state) == PROCESS_IDLE) {
    coinstr_lock();
    if (coinstr_shared->state == PROCESS_IDLE)
      PUBLISH(coinstr_shared->state, create_trace() ? PROCESS_TRACING : PROCESS_UNTRACED);
    coinstr_unlock();
  }
  return coinstr_is_tracing();
}

// The lowest priority runs last, after atexit handlers and static destructors. The process ID
// differs after vfork.
__attribute__((destructor(101))) static void on_normal_exit(void) {
  bool is_last_copy = ADD(coinstr_shared->copies, -1) == 1;
  struct coinstr_trace_header *header = coinstr_header();
  if (!is_last_copy || !coinstr_is_tracing() || header->pid != syscall(SYS_getpid))
    return;
  int saved_errno = errno;
  if (coinstr_is_set_up(coinstr_this_thread))
    coinstr_name_thread(coinstr_this_thread);
  header->last_pid = coinstr_last_pid();
  header->end_ns = coinstr_clock_now(&header->clock);
  coinstr_note_drift(header);
  __atomic_fetch_or(&header->flags, COINSTR_TRACE_EXITED, __ATOMIC_RELEASE); // Publishes end_ns.
  errno = saved_errno;
}
