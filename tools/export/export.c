#include "export/export.h"

#include "export/progress.h"
#include "reader/names.h"
#include "reader/snapshot.h"
#include "support/error.h"
#include "support/text.h"
#include "support/units.h"

#include <fcntl.h>
#include <unistd.h>

enum { MAX_NAME_COLUMNS = 200 };

struct job {
  struct export *export;
  const struct export_format *format;
  void *writer;
};

// The history is read twice, and must be the same both times and agree with the totals.
static struct trace *hold_still(struct trace *trace, GError **error) {
  int fd = open(g_get_tmp_dir(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  struct trace *copy = NULL;
  if (file)
    snapshot_write(trace, file);
  if (!file || fflush(file) != 0 || ferror(file)) {
    set_errno_error(error, "cannot copy %s into %s", trace_name(trace), g_get_tmp_dir());
  } else {
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    copy = trace_open_file(path, error);
  }
  if (file)
    fclose(file);
  return copy;
}

static bool add_trace(struct trace *source, void *data, GError **error) {
  const struct job *job = data;
  struct export *export = job->export;
  bool reads_history = job->format->reads_history;
  progress_begin_part(export->totals->traces, export->trace_count);
  g_autoptr(Trace) copy = NULL;
  if (reads_history && trace_status(source) == TRACE_RUNNING && !(copy = hold_still(source, error)))
    return false;
  struct trace *trace = copy ? copy : source;
  g_autoptr(Live) live = reads_history ? live_new(trace) : NULL;
  g_autoptr(Replay) replay = live ? replay_new(live, &export->selection, progress_update) : NULL;
  // Only now is it known whether the history is damaged.
  totals_add(export->totals, trace);
  job->format->add(job->writer, &(struct export_input){source, trace, live, replay});
  return true;
}

bool export_traces(struct export *export, const struct export_format *format, char **sources,
                   GError **error) {
  export->trace_count = g_strv_length(sources);
  struct job job = {export, format, format->open(export)};
  bool is_read = trace_for_each(sources, add_trace, &job, error);
  if (is_read)
    format->finish(job.writer);
  format->free(job.writer);
  progress_end();
  return is_read;
}

char **export_describe_gaps(const struct losses *losses, uint64_t overwritten_events) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_auto(GStrv) lines = losses_describe(losses);
  g_strv_builder_addv(builder, (const char **)lines);
  g_autofree char *overwritten = g_strdup_printf(
      "%s earlier event%s overwritten: the totals count all, but slices and stacks begin later.",
      format_count(overwritten_events).text, overwritten_events == 1 ? " was" : "s were");
  if (overwritten_events)
    g_strv_builder_add(builder, overwritten);
  return g_strv_builder_end(builder);
}

const char *export_name(const char *name) {
  g_autofree char *text = text_fit(text_safe(short_name(name)), MAX_NAME_COLUMNS);
  return text_intern(*text ? text : "[unknown]");
}
