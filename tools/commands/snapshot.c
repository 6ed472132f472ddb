#include "reader/snapshot.h"
#include "commands/command.h"
#include "support/output.h"
#include "views/common.h"

#include <unistd.h>

static char *output_path;

static const GOptionEntry options[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
                                        "Write the copy to FILE, or to standard output for -",
                                        "FILE"},
                                       {0}};

static bool take_snapshot(const char *source, GError **error) {
  if (!output_path)
    return set_error(error, "snapshot needs -o FILE");
  g_autoptr(Trace) trace = trace_open(source, error);
  g_autoptr(Output) output = trace ? output_open(output_path, 0600, error) : NULL;
  if (!output)
    return false;
  if (isatty(fileno(output_stream(output))))
    return set_error(error, "a snapshot is binary: not writing it to a terminal");
  snapshot_write(trace, output_stream(output));
  struct losses losses = {0};
  losses_add(&losses, trace);
  print_losses(stderr, &losses);
  return output_commit(output, error);
}

static int run(char **operands, GError **error) {
  return take_snapshot(operands[0], error) ? 0 : EXIT_ERROR;
}

REGISTER_COMMAND(.name = "snapshot", .operands = "PID", .min_operands = 1, .max_operands = 1,
                 .summary = "Save a copy of a running process's trace",
                 .details =
                     "The process is not stopped or signalled. Every command reads the copy, and\n"
                     "'report --since' and 'dump --since' show what has changed since it.",
                 .examples = "  coinstr snapshot 4242 -o before.trace\n"
                             "  sleep 60; coinstr report 4242 --since before.trace\n",
                 .options = options, .run = run)
