// A subcommand is one file in this folder, which registers itself:
//
//   static gboolean as_json;
//   static const GOptionEntry options[] = {JSON_OPTION(&as_json), {0}};
//
//   static int run(char **operands, GError **error) { ... }
//
//   REGISTER_COMMAND(.name = "count", .operands = "TRACE…", .min_operands = 1,
//                    .max_operands = ANY_NUMBER, .summary = "Count the coroutines",
//                    .examples = "  coinstr count app.trace\n", .options = options, .run = run)
//
// Options are parsed and operands counted before `run`. Give every option that takes text
// G_OPTION_ARG_FILENAME, which keeps its bytes in any locale. Standard output is flushed and
// checked afterwards; a long loop should stop once ferror(stdout).
#ifndef COINSTR_COMMANDS_COMMAND_H
#define COINSTR_COMMANDS_COMMAND_H

#include "support/error.h"

enum { ANY_NUMBER = G_MAXINT };

struct command {
  const char *name;
  const char *operands;
  unsigned min_operands;
  unsigned max_operands;
  bool runs_a_program; // Options end at the first operand.
  const char *summary; // A short line with no full stop, for the list of commands.
  const char *details; // Optional paragraphs for --help, wrapped at 80 columns.
  const char *examples;
  const GOptionEntry *options;
  // Gives the exit status. If it sets `error`, that is printed and the status is EXIT_ERROR.
  int (*run)(char **operands, GError **error);
};

void command_register(const struct command *command);

// NULL if there is none of that name.
const struct command *command_find(const char *name);

// Runs the command line, and gives the exit status.
int command_main(char **arguments);

#define REGISTER_COMMAND(...)                                                                      \
  __attribute__((constructor)) static void register_command(void) {                                \
    static const struct command command = {__VA_ARGS__};                                           \
    command_register(&command);                                                                    \
  }

#define JSON_OPTION(flag) {"json", 0, 0, G_OPTION_ARG_NONE, flag, "Write JSON, for programs", NULL}

#endif
