#include "views/common.h"

#include "support/error.h"
#include "support/text.h"
#include "support/units.h"

#include <string.h>

static char *describe_status(struct trace *trace) {
  int signal = (int)trace_header(trace)->end_signal;
  switch (trace_status(trace)) {
  case TRACE_RUNNING:
    return g_strdup("running for");
  case TRACE_EXITED:
    return g_strdup("exited after");
  case TRACE_SNAPSHOT:
    return g_strdup("snapshot after");
  default:
    return sigabbrev_np(signal) ? g_strdup_printf("killed by SIG%s after", sigabbrev_np(signal))
                                : g_strdup("ended without a normal exit after");
  }
}

char *describe_process(struct trace *trace) {
  const struct coinstr_trace_header *header = trace_header(trace);
  const char *slash = strrchr(header->program, '/');
  g_autofree char *status = describe_status(trace);
  return g_strdup_printf("%s (pid %u), %s %s", slash ? slash + 1 : header->program, header->pid,
                         status, format_duration(trace_age(trace, header->start_ns)).text);
}

const char *describe_thread(const char *name, uint32_t tid) {
  g_autofree char *text =
      *name ? g_strdup_printf("%s (%u)", name, tid) : g_strdup_printf("thread %u", tid);
  return text_intern(text);
}

void print_losses(FILE *out, const struct losses *losses) {
  g_auto(GStrv) lines = losses_describe(losses);
  for (char **line = lines; *line; line++) {
    if (out == stdout)
      printf("%sIncomplete:%s %s\n", style_code(STYLE_YELLOW), style_code(STYLE_PLAIN), *line);
    else
      fprintf(out, "coinstr: incomplete: %s\n", *line);
  }
}

void json_losses(struct json_writer *json, const struct losses *losses) {
  json_begin_object(json, "losses");
  for (int i = 0; i < COINSTR_LOSS_COUNT; i++)
    json_uint(json, loss_name(i), losses->lost[i]);
  json_uint(json, "damaged_traces", losses->damaged_traces);
  json_uint(json, "spilled_traces", losses->spilled_traces);
  json_end_object(json);
}

void json_times(struct json_writer *json, const char *key, const struct times *times) {
  json_begin_object(json, key);
  json_uint(json, "total", times->total_ns);
  json_uint(json, "max", times->max_ns);
  json_uint(json, "p50", times_percentile(times, 50));
  json_uint(json, "p99", times_percentile(times, 99));
  json_end_object(json);
}

void json_site_members(struct json_writer *json, const struct site *site) {
  json_string(json, "function", site->function);
  json_string(json, "file", site->file);
  json_uint(json, "line", site->line);
}

struct trace *open_earlier_snapshot(const char *path, struct trace *trace, GError **error) {
  g_autoptr(Trace) earlier = trace_open_file(path, error);
  if (!earlier)
    return NULL;
  if (!trace_same_process(earlier, trace))
    set_error(error, "%s is a snapshot of another process (pid %u) than %s (pid %u)", path,
              trace_header(earlier)->pid, trace_name(trace), trace_header(trace)->pid);
  else if (trace_status(earlier) == TRACE_RUNNING)
    set_error(error, "%s is still being written: take a snapshot with 'coinstr snapshot'", path);
  // The end of a process that was killed is known only as its last probe.
  else if (trace_now(earlier) > trace_now(trace) && trace_status(trace) != TRACE_DIED)
    set_error(error, "%s is later than %s: --since takes the earlier one", path, trace_name(trace));
  else
    return g_steal_pointer(&earlier);
  return NULL;
}
