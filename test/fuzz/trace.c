// Runs a subcommand on an arbitrary trace. Give libFuzzer -close_fd_mask=3 to silence its output.
#include "abi/trace_format.h"
#include "commands/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

// @ stands for the trace.
static const char *const command_lines[] = {
    "report @",
    "report --all --sort p99 --filter shop @ @",
    "report --json --since @ @",
    "events @",
    "events --id 2 @",
    "events --json @",
    "snapshot @ -o -",
    "dump @",
    "dump --tree --all @",
    "dump --each --filter shop @",
    "dump --json --since @ @",
    "dump --id 2 @",
    "top @",
    "coverage --all --lines @ @",
    "coverage --json @",
    "coverage --lcov - @",
    "order @ @",
    "export --format html -o - @ @",
    "export --format perfetto -o - @ @",
    "export --format perfetto --from 100us --to 400us --id 1 -o - @",
    "export --format pprof -o - @",
    "export --format prometheus -o - @",
    "check @ @",
    "check --json @",
    "check --sarif --all @",
};

// The command is chosen by a field that no reader uses, so a crash's input is a plain trace.
enum { CHOICE_OFFSET = offsetof(struct coinstr_trace_header, last_pid), MAX_OPTIONS = 32 };

static size_t value_size(const GOptionEntry *option) {
  return option->arg == G_OPTION_ARG_CALLBACK                                  ? 0
         : option->arg == G_OPTION_ARG_NONE || option->arg == G_OPTION_ARG_INT ? sizeof(int)
                                                                               : sizeof(void *);
}

// Options live in static variables, which must not carry over to the next run.
static void run_afresh(char **words) {
  const GOptionEntry *options = command_find(words[1])->options;
  void *saved[MAX_OPTIONS] = {0};
  for (unsigned i = 0; options[i].long_name; i++)
    memcpy(&saved[i], options[i].arg_data, value_size(&options[i]));
  int status = command_main(words);
  if (status < 0 || status > EXIT_ERROR)
    abort();
  for (unsigned i = 0; options[i].long_name; i++) {
    if (options[i].arg == G_OPTION_ARG_FILENAME && *(void **)options[i].arg_data != saved[i])
      g_free(*(void **)options[i].arg_data);
    memcpy(options[i].arg_data, &saved[i], value_size(&options[i]));
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int fd = memfd_create("trace", 0);
  if (write(fd, data, size) != (ssize_t)size)
    abort();
  unsigned choice = size > CHOICE_OFFSET ? data[CHOICE_OFFSET] % G_N_ELEMENTS(command_lines) : 0;
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
  g_autoptr(GString) line = g_string_new(command_lines[choice]);
  g_string_replace(g_string_prepend(line, "coinstr "), "@", path, 0);
  g_auto(GStrv) words = g_strsplit(line->str, " ", -1);
  run_afresh(words);
  close(fd);
  return 0;
}

// A trace is mostly zeros and is held together by offsets, so bytes change in place, near data.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  if (size < sizeof(struct coinstr_trace_header))
    return LLVMFuzzerMutate(data, size, max_size);
  if (rand_r(&seed) % 4 == 0)
    data[CHOICE_OFFSET] = (uint8_t)rand_r(&seed);
  size_t at = (size_t)rand_r(&seed) % size;
  for (int tries = 0; !data[at] && tries < 1000; tries++)
    at = (size_t)rand_r(&seed) % size;
  if (rand_r(&seed) % 64 == 0)
    return at;
  at &= ~(size_t)3;
  size_t window = (size_t)4 << rand_r(&seed) % 4;
  window = MIN(window, size - at);
  LLVMFuzzerMutate(data + at, window, window);
  return size;
}
