#include "commands/command.h"
#include "support/text.h"
#include "watch/child.h"
#include "watch/run.h"
#include "watch/watch_loop.h"

#include <sys/wait.h>

// How long a process may take from letting go of its trace to being gone.
enum { EXIT_NS = 1000000000 };

static char *output_path;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "Write the trace to FILE, where %p is the process ID (default: coinstr.%p.trace)", "FILE"},
    {0}};

struct recording {
  struct run *run;
  struct child child;
  struct watch_loop loop;
  struct pace searches;
  unsigned traces_found;
};

static void watch_new_traces(struct recording *recording) {
  const GPtrArray *paths = run_traces(recording->run);
  for (; recording->traces_found < paths->len; recording->traces_found++) {
    struct trace *trace = trace_open_file(paths->pdata[recording->traces_found], NULL);
    if (!trace)
      continue;
    if (trace_status(trace) == TRACE_RUNNING ||
        trace_header(trace)->pid == (uint32_t)recording->child.pid)
      g_ptr_array_add(recording->loop.watchers, watcher_new(trace, true));
    else
      trace_close(trace);
  }
}

// The trace of the command's own process waits for its status, unless that goes on after an exec.
static bool awaits_status(const struct recording *recording, const struct watcher *watcher) {
  return trace_header(watcher_trace(watcher))->pid == (uint32_t)recording->child.pid &&
         watcher_ended_for_ns(watcher) < EXIT_NS;
}

static void seal_ended(struct recording *recording) {
  GPtrArray *watchers = recording->loop.watchers;
  for (unsigned i = watchers->len; i-- > 0;)
    if (!awaits_status(recording, watchers->pdata[i]) && watcher_seal(watchers->pdata[i], 0))
      g_ptr_array_remove_index(watchers, i);
}

static void watch_until_end(struct recording *recording) {
  uint64_t rest_ns;
  do {
    if (pace_begin(&recording->searches, 0, recording->loop.watchers->len ? 400 : 50)) {
      run_find_traces(recording->run);
      pace_end(&recording->searches);
    }
    watch_new_traces(recording);
    rest_ns = watch_loop_round(&recording->loop);
    seal_ended(recording);
  } while (!child_wait(&recording->child, rest_ns));
}

static void seal_all(struct recording *recording) {
  run_find_traces(recording->run);
  watch_new_traces(recording);
  int status = recording->child.status;
  int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  GPtrArray *watchers = recording->loop.watchers;
  for (unsigned i = watchers->len; i-- > 0;) {
    struct watcher *watcher = watchers->pdata[i];
    watcher_look(watcher);
    bool is_last_of_child = awaits_status(recording, watcher);
    watcher_seal(watcher, is_last_of_child ? signal : 0);
    signal = is_last_of_child ? 0 : signal;
  }
  g_ptr_array_set_size(watchers, 0);
}

static void list_traces(const struct run *run, const char *program) {
  const GPtrArray *paths = run_traces(run);
  g_autoptr(Findings) findings = findings_new(FINDINGS_BRIEF);
  for (unsigned i = 0; i < paths->len; i++) {
    g_autoptr(Trace) trace = trace_open_file(paths->pdata[i], NULL);
    if (!trace)
      continue;
    const char *path = run_show_path(run, paths->pdata[i]);
    if (trace_status(trace) == TRACE_RUNNING)
      print_notice("process %u is still writing %s", trace_header(trace)->pid, path);
    else
      print_notice("wrote %s", path);
    findings_add(findings, trace);
  }
  unsigned count = findings_list(findings)->len;
  if (count)
    print_notice("%u finding%s: run 'coinstr check' on %s", count, plural(count),
                 paths->len == 1 ? "it" : "them");
  if (!paths->len)
    print_notice("%s wrote no trace: it was not built with coinstr, has enabled=0, or ran no "
                 "coroutine",
                 program);
}

static int record(char **command, GError **error) {
  g_autoptr(Run) run = run_prepare(output_path, error);
  struct recording recording = {.run = run,
                                .loop = {.style = {.out = stderr}, .only_ongoing_stalls = true}};
  if (!run || !child_start(&recording.child, command, error))
    return EXIT_ERROR;
  watch_loop_start(&recording.loop);
  watch_until_end(&recording);
  seal_all(&recording);
  watch_loop_clear(&recording.loop);
  list_traces(run, command[0]);
  return child_imitate_end(&recording.child);
}

REGISTER_COMMAND(.name = "record", .operands = "-- COMMAND…", .min_operands = 1,
                 .max_operands = ANY_NUMBER, .runs_a_program = true,
                 .summary = "Run a command with a long history, and watch it for stalls",
                 .details =
                     "Each process of the command writes its own trace, and all are listed at the\n"
                     "end. The options in COINSTR_OPTIONS are kept; history is 1G unless they set\n"
                     "it. Signals are passed on, and record exits as the command did.\n\n"
                     "A stall is shown on standard error while it lasts. Blocking calls get their\n"
                     "system call and native stack, for 'coinstr check' to show.",
                 .examples = "  coinstr record -o app.trace -- ./app --port 8080\n"
                             "  COINSTR_OPTIONS=stall=20ms coinstr record -- ctest\n",
                 .options = options, .run = record)
