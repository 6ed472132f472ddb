// Prometheus's text format. Functions and sites with the same short name and place share a series.
// The limit keeps those that appeared first: a choice by size would change between scrapes, and a
// counter that falls reads as a restart.
#include "export/export.h"
#include "reader/names.h"
#include "support/text.h"

#include <inttypes.h>
#include <stddef.h>

// Histogram bounds are the powers of four from 1 µs to 69 s, which are bounds in the trace too.
enum {
  FIRST_BOUND_BITS = 10,
  LAST_BOUND_BITS = 36,
  BOUND_STEP_BITS = 2,
  NS_PER_SECOND = 1000000000
};

struct series {
  char *labels;
  struct times times;
  uint64_t created, finished, cancelled, live, live_bytes, longest_running_ns; // Of a function.
  uint64_t declined, hops, waiting, longest_waiting_ns;                        // Of a site.
};

struct group {
  GPtrArray *series;
  GHashTable *by_labels;
};

struct metric {
  const char *name; // Its suffix gives the type and the unit.
  const char *help;
  size_t offset;
};

#define FIELD(name) offsetof(struct series, name)

static const struct metric function_metrics[] = {
    {"coroutines_created_total", "Coroutines created.", FIELD(created)},
    {"coroutines_finished_total", "Coroutines that reached their end.", FIELD(finished)},
    {"coroutines_cancelled_total", "Coroutines destroyed before their end.", FIELD(cancelled)},
    {"coroutines_live", "Coroutines not yet destroyed.", FIELD(live)},
    {"live_frame_bytes", "Size of the frames of live coroutines.", FIELD(live_bytes)},
    {"longest_running_seconds", "Run time of the longest slice that has not ended.",
     FIELD(longest_running_ns)},
    {0}};

static const struct metric site_metrics[] = {
    {"resumes_total", "Resumes after a real suspension.", FIELD(times.count)},
    {"declined_total", "Awaits whose await_suspend returned false or threw.", FIELD(declined)},
    {"hops_total", "Resumes on another thread.", FIELD(hops)},
    {"waiting", "Coroutines that stand at the site now.", FIELD(waiting)},
    {"longest_waiting_seconds", "How long the oldest of those has.", FIELD(longest_waiting_ns)},
    {0}};

struct prometheus {
  struct export *export;
  struct findings *findings;
  GString *tags; // Labels, like all others here, each with a comma before it.
};

static void append_label(GString *labels, const char *name, const char *value) {
  g_string_append_printf(labels, ",%s=\"", name);
  for (const char *at = text_safe(value); *at; at++) {
    if (*at == '\\' || *at == '"')
      g_string_append_c(labels, '\\');
    g_string_append_c(labels, *at);
  }
  g_string_append_c(labels, '"');
}

static void free_series(void *data) {
  struct series *series = data;
  times_clear(&series->times);
  g_free(series->labels);
  g_free(series);
}

static struct series *series_for(struct group *group, const struct site *site, unsigned limit) {
  g_autoptr(GString) labels = g_string_new("");
  append_label(labels, "function", export_name(site->function));
  append_label(labels, "site", site_location(site));
  if (site != site->entry)
    append_label(labels, "kind", site_kind_name(site->kind));
  if (limit && group->series->len >= limit && !g_hash_table_contains(group->by_labels, labels->str))
    append_label(g_string_truncate(labels, 0), "function", "[other]");
  struct series *series = g_hash_table_lookup(group->by_labels, labels->str);
  if (!series) {
    series = g_new0(struct series, 1);
    series->labels = g_strdup(labels->str);
    g_ptr_array_add(group->series, series);
    g_hash_table_insert(group->by_labels, series->labels, series);
  }
  return series;
}

static void add_function(struct series *series, const void *row) {
  const struct function_totals *function = row;
  times_add(&series->times, &function->run);
  series->created += function->coroutines.created;
  series->finished += function->coroutines.finished;
  series->cancelled += function->coroutines.cancelled;
  series->live += function->coroutines.live;
  series->live_bytes += function->live_bytes;
  series->longest_running_ns = MAX(series->longest_running_ns, function->longest_running_ns);
}

static void add_site(struct series *series, const void *row) {
  const struct site_totals *site = row;
  times_add(&series->times, &site->suspended);
  series->declined += site->declined;
  series->hops += site->hops;
  series->waiting += site->waiting;
  series->longest_waiting_ns = MAX(series->longest_waiting_ns, site->longest_waiting_ns);
}

// Both kinds of row begin with their site.
static GPtrArray *gather(const struct export *export, const GPtrArray *rows,
                         void (*add)(struct series *, const void *)) {
  g_autoptr(GHashTable) by_labels = g_hash_table_new(g_str_hash, g_str_equal);
  struct group group = {g_ptr_array_new_with_free_func(free_series), by_labels};
  for (unsigned i = 0; i < rows->len; i++) {
    const struct site *site = rows->pdata[i];
    if (site_matches(site->entry, export->selection.text))
      add(series_for(&group, site, export->limit), site);
  }
  return group.series;
}

static void write_heading(struct prometheus *prometheus, const char *name, const char *help,
                          const char *type) {
  if (!type)
    type = g_str_has_suffix(name, "_total") ? "counter" : "gauge";
  fprintf(prometheus->export->out, "# HELP coinstr_%s %s\n# TYPE coinstr_%s %s\n", name, help, name,
          type);
}

static void write_value(struct prometheus *prometheus, const char *name, const char *suffix,
                        const char *labels, uint64_t value) {
  FILE *out = prometheus->export->out;
  g_autofree char *all = g_strconcat(prometheus->tags->str, labels, NULL);
  fprintf(out, "coinstr_%s%s", name, suffix);
  if (*all)
    fprintf(out, "{%s}", all + 1);
  if (strstr(name, "_seconds") && (!*suffix || strcmp(suffix, "_sum") == 0))
    fprintf(out, " %" PRIu64 ".%09" PRIu64 "\n", value / NS_PER_SECOND, value % NS_PER_SECOND);
  else
    fprintf(out, " %" PRIu64 "\n", value);
}

static void write_metrics(struct prometheus *prometheus, const struct metric *metrics,
                          const GPtrArray *group) {
  for (const struct metric *metric = metrics; metric->name; metric++) {
    write_heading(prometheus, metric->name, metric->help, NULL);
    for (unsigned i = 0; i < group->len; i++) {
      const struct series *series = group->pdata[i];
      write_value(prometheus, metric->name, "", series->labels,
                  G_STRUCT_MEMBER(uint64_t, series, metric->offset));
    }
  }
}

static void write_histogram(struct prometheus *prometheus, const char *name,
                            const struct series *series) {
  uint64_t below = 0;
  unsigned bucket = 0;
  for (unsigned bits = FIRST_BOUND_BITS; bits <= LAST_BOUND_BITS; bits += BOUND_STEP_BITS) {
    uint64_t bound_ns = UINT64_C(1) << bits;
    for (; bucket < coinstr_bucket_of(bound_ns); bucket++)
      below += series->times.buckets[bucket];
    char bound[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(bound, sizeof bound, "%.12g", (double)bound_ns / NS_PER_SECOND);
    g_autofree char *labels = g_strdup_printf("%s,le=\"%s\"", series->labels, bound);
    write_value(prometheus, name, "_bucket", labels, below);
  }
  g_autofree char *labels = g_strdup_printf("%s,le=\"+Inf\"", series->labels);
  write_value(prometheus, name, "_bucket", labels, series->times.count);
  write_value(prometheus, name, "_sum", series->labels, series->times.total_ns);
  write_value(prometheus, name, "_count", series->labels, series->times.count);
}

static void write_histograms(struct prometheus *prometheus, const char *name, const char *help,
                             const GPtrArray *group) {
  write_heading(prometheus, name, help, "histogram");
  for (unsigned i = 0; i < group->len; i++)
    if (((const struct series *)group->pdata[i])->times.count)
      write_histogram(prometheus, name, group->pdata[i]);
}

static void write_kind(struct prometheus *prometheus, const char *name, const char *kind,
                       uint64_t value) {
  g_autoptr(GString) labels = g_string_new("");
  append_label(labels, "kind", kind);
  write_value(prometheus, name, "", labels->str, value);
}

static void write_findings(struct prometheus *prometheus) {
  uint64_t counts[FINDING_KIND_COUNT] = {0};
  const GPtrArray *list = findings_list(prometheus->findings);
  for (unsigned i = 0; i < list->len; i++) {
    const struct finding *finding = list->pdata[i];
    counts[finding->kind] += finding->count;
  }
  write_heading(prometheus, "findings", "Occurrences of what 'coinstr check' finds.", NULL);
  for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
    write_kind(prometheus, "findings", finding_kind_name(kind), counts[kind]);
}

static void write_single(struct prometheus *prometheus, const char *name, const char *help,
                         uint64_t value) {
  write_heading(prometheus, name, help, NULL);
  write_value(prometheus, name, "", "", value);
}

static void write_losses(struct prometheus *prometheus) {
  const struct totals *totals = prometheus->export->totals;
  write_heading(prometheus, "lost_total", "What could not be recorded.", NULL);
  for (int loss = 0; loss < COINSTR_LOSS_COUNT; loss++)
    write_kind(prometheus, "lost_total", loss_name(loss), totals->losses.lost[loss]);
  write_single(prometheus, "overwritten_events_total", "Events that have left the history.",
               totals->history.overwritten);
  write_single(prometheus, "traces", "Traces that were read.", totals->traces);
  write_single(prometheus, "incomplete_traces", "Those of them that are damaged or cut short.",
               totals->losses.damaged_traces + totals->losses.spilled_traces);
}

static void finish(void *writer) {
  struct prometheus *prometheus = writer;
  const struct export *export = prometheus->export;
  g_autoptr(GPtrArray) functions = gather(export, export->totals->functions, add_function);
  g_autoptr(GPtrArray) sites = gather(export, export->totals->sites, add_site);
  write_metrics(prometheus, function_metrics, functions);
  write_histograms(prometheus, "run_seconds", "Run time of slices.", functions);
  write_metrics(prometheus, site_metrics, sites);
  write_histograms(prometheus, "suspended_seconds", "Time from suspend to resume.", sites);
  write_findings(prometheus);
  write_losses(prometheus);
}

static void add(void *writer, const struct export_input *input) {
  findings_add(((struct prometheus *)writer)->findings, input->source);
}

static void *open_writer(struct export *export) {
  struct prometheus prometheus = {export, findings_new(FINDINGS_BRIEF), g_string_new("")};
  for (char **tag = export->tags; tag && *tag; tag++) {
    g_auto(GStrv) parts = g_strsplit(*tag, "=", 2);
    append_label(prometheus.tags, parts[0], parts[1]);
  }
  return g_memdup2(&prometheus, sizeof prometheus);
}

static void free_writer(void *writer) {
  struct prometheus *prometheus = writer;
  findings_free(prometheus->findings);
  g_string_free(prometheus->tags, true);
  g_free(prometheus);
}

const struct export_format prometheus_format = {.name = "prometheus",
                                                .extensions = {".prom"},
                                                .open = open_writer,
                                                .add = add,
                                                .finish = finish,
                                                .free = free_writer};
