#include "support/output.h"

#include "abi/trace_format.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
  FILE *stream;
  char *name;
  char *target; // Both NULL when writing in place.
  char *temporary;
  struct output *next;
};

static struct output *volatile unfinished;

static void remove_unfinished(int number) {
  for (struct output *output = unfinished; output; output = output->next)
    unlink(output->temporary);
  raise(number);
}

static void catch_fatal_signals(void) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM};
  for (unsigned i = 0; i < G_N_ELEMENTS(numbers); i++) {
    struct sigaction action;
    if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
      sigaction(numbers[i],
                &(struct sigaction){.sa_handler = remove_unfinished, .sa_flags = SA_RESETHAND},
                NULL);
  }
  // Past the limit on file size, a write should fail like any other.
  signal(SIGXFSZ, SIG_IGN);
}

static void forget_temporary(struct output *output) {
  struct output *volatile *link = &unfinished;
  while (*link != output)
    link = &(*link)->next;
  *link = output->next;
  g_clear_pointer(&output->temporary, g_free);
}

static bool is_original_trace(const char *path) {
  struct coinstr_trace_header header = {0};
  FILE *file = fopen(path, "re");
  if (!file)
    return false;
  bool has_header = fread(&header, sizeof header, 1, file) == 1;
  fclose(file);
  return has_header && memcmp(header.magic, COINSTR_TRACE_MAGIC, sizeof header.magic) == 0 &&
         !(header.flags & COINSTR_TRACE_SNAPSHOT);
}

// `old` is NULL for a new file. A symbolic link stays, and what it names is replaced.
static FILE *open_temporary(struct output *output, int mode, const struct stat *old) {
  output->target = old ? realpath(output->name, NULL) : strdup(output->name);
  if (!output->target)
    return NULL;
  g_autofree char *folder = g_path_get_dirname(output->target);
  g_autofree char *temporary = g_build_filename(folder, ".coinstr-XXXXXX", NULL);
  catch_fatal_signals();
  int fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
  if (fd < 0)
    return NULL;
  output->temporary = g_steal_pointer(&temporary);
  output->next = unfinished;
  unfinished = output;
  if (old)
    fchmod(fd, old->st_mode & (mode_t)mode);
  return fdopen(fd, "w");
}

struct output *output_open(const char *path, int mode, GError **error) {
  g_autoptr(Output) output = g_new0(struct output, 1);
  output->name = g_strdup(path);
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
    output->stream = stdout;
  } else if (exists && !S_ISREG(old.st_mode)) {
    output->stream = fopen(path, "we");
  } else if (exists && is_original_trace(path)) {
    set_error(error, "%s is a trace, and would be lost: choose another name, or remove it", path);
    return NULL;
  } else {
    output->stream = open_temporary(output, mode, exists ? &old : NULL);
  }
  if (!output->stream) {
    set_errno_error(error, "cannot write %s", path);
    return NULL;
  }
  return g_steal_pointer(&output);
}

FILE *output_stream(const struct output *output) {
  return output->stream;
}

bool output_commit(struct output *output, GError **error) {
  FILE *stream = output->stream;
  // The data must be on the disk before the rename is, or a crash could leave an empty file.
  if (fflush(stream) != 0 || ferror(stream) ||
      (output->temporary &&
       (fdatasync(fileno(stream)) != 0 || rename(output->temporary, output->target) != 0)))
    return set_errno_error(error, "cannot write %s",
                           stream == stdout ? "standard output" : output->name);
  if (output->temporary)
    forget_temporary(output);
  return true;
}

void output_free(struct output *output) {
  if (!output)
    return;
  if (output->stream && output->stream != stdout)
    fclose(output->stream);
  if (output->temporary) {
    unlink(output->temporary);
    forget_temporary(output);
  }
  free(output->target);
  g_free(output->name);
  g_free(output);
}
