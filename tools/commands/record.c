#include "commands/command.h"
#include "watch/child.h"
#include "watch/run.h"

static char *output_path;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "Write the trace to FILE, where %p is the process ID (default: coinstr.%p.trace)", "FILE"},
    {0}};

static void list_traces(struct run *run, const char *program) {
  const GPtrArray *paths = run_find_traces(run);
  for (unsigned i = 0; i < paths->len; i++)
    print_notice("wrote %s", run_show_path(run, paths->pdata[i]));
  if (!paths->len)
    print_notice("%s wrote no trace: it was not built with coinstr, has enabled=0, or ran no "
                 "coroutine",
                 program);
}

static int record(char **command, GError **error) {
  g_autoptr(Run) run = run_prepare(output_path, error);
  struct child child;
  if (!run || !child_start(&child, command, error))
    return EXIT_ERROR;
  while (!child_wait(&child, 1000000000)) {
  }
  list_traces(run, command[0]);
  return child_imitate_end(&child);
}

REGISTER_COMMAND(.name = "record", .operands = "-- COMMAND…", .min_operands = 1,
                 .max_operands = ANY_NUMBER, .runs_a_program = true,
                 .summary = "Run a command with a long history, and watch it for stalls",
                 .details =
                     "Each process of the command writes its own trace, and all are listed at the\n"
                     "end. The options in COINSTR_OPTIONS are kept; history is 1G unless they set\n"
                     "it. Signals are passed on, and record exits as the command did.",
                 .examples = "  coinstr record -o app.trace -- ./app --port 8080\n"
                             "  COINSTR_OPTIONS=stall=20ms coinstr record -- ctest\n",
                 .options = options, .run = record)
