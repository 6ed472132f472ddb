// Finds the subcommand, parses its options and reports its errors.
#include "commands/command.h"

#include <stdio.h>
#include <string.h>

static GSList *commands;

static int compare_names(const void *a, const void *b) {
  return strcmp(((const struct command *)a)->name, ((const struct command *)b)->name);
}

void command_register(const struct command *command) {
  commands = g_slist_insert_sorted(commands, (void *)command, compare_names);
}

const struct command *command_find(const char *name) {
  GSList *found = g_slist_find_custom(commands, &(struct command){.name = name}, compare_names);
  return found ? found->data : NULL;
}

static void print_overview(FILE *out) {
  fputs("Usage:\n  coinstr COMMAND [OPTION…] [TRACE…]\n\n"
        "Shows where coroutines wait, for how long, and on which thread they come back.\n"
        "TRACE is a trace file, or the ID of a running process.\n\nCommands:\n",
        out);
  for (GSList *link = commands; link; link = link->next) {
    const struct command *command = link->data;
    fprintf(out, "  %-10s %s\n", command->name, command->summary);
  }
  fputs("\nExamples:\n"
        "  clang++ -std=c++20 -g app.cpp -o app $(pkg-config --cflags --libs coinstr)\n"
        "  coinstr record -o app.trace -- ./app\n"
        "  coinstr report app.trace\n"
        "  coinstr dump $(pidof app)\n\n"
        "'coinstr COMMAND --help' gives a command's options, 'coinstr --version' the version.\n",
        out);
}

// GOption would convert the text to the locale's encoding, and so garble it in the C locale.
static void print_unconverted(const char *text) {
  fputs(text, stdout);
}

static GOptionContext *new_context(const struct command *command) {
  g_autofree char *program = g_strconcat("coinstr ", command->name, NULL);
  g_set_prgname(program);
  g_set_print_handler(print_unconverted);
  GOptionContext *context = g_option_context_new(command->operands);
  g_autofree char *summary =
      g_strconcat(command->summary, ".", command->details ? "\n\n" : NULL, command->details, NULL);
  g_autofree char *examples = g_strconcat("Examples:\n", command->examples, NULL);
  g_option_context_set_summary(context, g_strchomp(summary));
  g_option_context_set_description(context, g_strchomp(examples));
  g_option_context_set_strict_posix(context, command->runs_a_program);
  if (command->options)
    g_option_context_add_main_entries(context, command->options, NULL);
  return context;
}

static bool check_operands(const struct command *command, char **operands, GError **error) {
  unsigned count = g_strv_length(operands);
  if (count < command->min_operands)
    return set_error(error, "%s needs %s", command->name, command->operands);
  if (count > command->max_operands)
    return set_error(error, "%s takes %s, so '%s' is one too many", command->name,
                     command->operands, operands[command->max_operands]);
  return true;
}

// GOption keeps the "--" that ends the options if something after it starts with a dash.
static void drop_separator(const struct command *command, char **operands) {
  for (char **at = operands; *at && (at == operands || !command->runs_a_program); at++) {
    if (strcmp(*at, "--") == 0) {
      g_free(*at);
      memmove(at, at + 1, g_strv_length(at + 1) * sizeof *at + sizeof *at);
      return;
    }
  }
}

static bool takes_value(const struct command *command, const char *word) {
  for (const GOptionEntry *option = command->options; option && option->long_name; option++)
    if (word[1] == '-' ? strcmp(word + 2, option->long_name) == 0
                       : word[1] && word[1] == option->short_name)
      return option->arg != G_OPTION_ARG_NONE;
  return false;
}

// A copy with "-n" "5" for "-n5", which GOption would read as two options.
static char **detach_values(const struct command *command, char **arguments) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add(words, *arguments++);
  while (*arguments && strcmp(*arguments, "--") != 0 &&
         (**arguments == '-' || !command->runs_a_program)) {
    const char *word = *arguments++;
    bool has_value = *word == '-' && takes_value(command, word);
    if (has_value && word[1] != '-' && word[2])
      g_strv_builder_add_many(words, (char[]){'-', word[1], 0}, word + 2, NULL);
    else
      g_strv_builder_add_many(words, word, has_value && *arguments ? *arguments++ : NULL, NULL);
  }
  g_strv_builder_addv(words, (const char **)arguments);
  return g_strv_builder_end(words);
}

static int run_command(const struct command *command, char **arguments, GError **error) {
  g_autoptr(GOptionContext) context = new_context(command);
  g_auto(GStrv) words = detach_values(command, arguments);
  g_autoptr(GError) misuse = NULL;
  if (g_option_context_parse_strv(context, &words, &misuse)) {
    drop_separator(command, words + 1);
    if (check_operands(command, words + 1, &misuse))
      return command->run(words + 1, error);
  }
  set_error(error, "%s: see 'coinstr %s --help'", misuse->message, command->name);
  return EXIT_ERROR;
}

static int dispatch(char **arguments, GError **error) {
  const char *word = arguments[0];
  if (!word) {
    print_overview(stderr);
    return EXIT_ERROR;
  }
  if (strcmp(word, "help") == 0 && arguments[1])
    return dispatch((char *[]){arguments[1], "--help", NULL}, error);
  if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, word)) {
    print_overview(stdout);
    return 0;
  }
  if (strcmp(word, "--version") == 0) {
    puts("coinstr " COINSTR_VERSION);
    return 0;
  }
  const struct command *command = command_find(word);
  if (command)
    return run_command(command, arguments, error);
  set_error(error, "unknown command '%s': see 'coinstr --help'", word);
  return EXIT_ERROR;
}

int command_main(char **arguments) {
  g_autoptr(GError) error = NULL;
  int status = dispatch(arguments + (arguments[0] != NULL), &error);
  if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
    set_errno_error(&error, "cannot write standard output");
  if (!error)
    return status;
  print_notice("%s", error->message);
  return EXIT_ERROR;
}
