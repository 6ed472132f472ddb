// What every format of `coinstr export` is given, and what it provides.
#ifndef COINSTR_EXPORT_EXPORT_H
#define COINSTR_EXPORT_EXPORT_H

#include "model/findings.h"
#include "model/replay.h"
#include "model/totals.h"

#include <stdio.h>

struct export {
  FILE *out;
  struct selection selection;
  unsigned limit;        // Prometheus: functions and sites with series of their own.
  char **tags;           // Prometheus: "name=value", or NULL.
  unsigned trace_count;  // Of all that there will be.
  struct totals *totals; // Of those so far.
  uint64_t selected;     // Slices and waits, which the format adds to.
};

// One trace, which is already in the totals.
struct export_input {
  struct trace *source; // As the user named it.
  struct trace *trace;  // The same, or a snapshot of it if it is running and the history is read.
  struct live *live;    // Both NULL unless the format reads the history.
  struct replay *replay;
};

struct export_format {
  const char *name;
  const char *extensions[4];
  bool is_binary;
  bool reads_history;
  void *(*open)(struct export *export);
  void (*add)(void *writer, const struct export_input *input);
  void (*finish)(void *writer); // Not called after a failure.
  void (*free)(void *writer);
};

extern const struct export_format html_format, perfetto_format, pprof_format, prometheus_format;

// Writes the traces that `sources` name to export->out.
bool export_traces(struct export *export, const struct export_format *format, char **sources,
                   GError **error);

// A sentence for each kind of loss, and one for events that were overwritten. Use g_strfreev.
char **export_describe_gaps(const struct losses *losses, uint64_t overwritten_events);

// A function's short name, safe for a terminal, to which other tools may print it.
const char *export_name(const char *name);

#endif
