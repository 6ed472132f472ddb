#include "model/pools.h"
#include "reader/names.h"
#include "views/common.h"
#include "views/report.h"

static void write_counts(struct json_writer *json, const struct coroutine_counts *counts) {
  json_uint(json, "created", counts->created);
  json_uint(json, "finished", counts->finished);
  json_uint(json, "cancelled", counts->cancelled);
  json_uint(json, "live", counts->live);
}

static void write_slices(struct json_writer *json, const struct times *run) {
  json_uint(json, "slices", run->count);
  json_times(json, "run_ns", run);
}

static void write_function(struct json_writer *json, const void *row) {
  const struct function_totals *function = row;
  json_string(json, "name", function->site.function);
  json_string(json, "file", function->site.file);
  json_uint(json, "line", function->site.line);
  write_counts(json, &function->coroutines);
  json_uint(json, "inherited", function->coroutines.inherited);
  json_uint(json, "frame_bytes", function->site.frame_bytes);
  write_slices(json, &function->run);
  json_uint(json, "running", function->running);
  json_uint(json, "longest_running_ns", function->longest_running_ns);
  json_bool(json, "library", !site_is_user_code(&function->site));
}

static void write_site_identity(struct json_writer *json, const struct site *site) {
  json_site_members(json, site);
  json_uint(json, "column", site->column);
  json_uint(json, "ordinal", site->ordinal);
  json_string(json, "kind", site_kind_name(site->kind));
  json_string(json, "awaiter", site->awaiter);
}

static void write_site(struct json_writer *json, const void *row) {
  const struct site_totals *site = row;
  write_site_identity(json, &site->site);
  json_uint(json, "resumes", site->suspended.count);
  json_uint(json, "declined", site->declined);
  json_uint(json, "hops", site->hops);
  json_uint(json, "waiting", site->waiting);
  json_uint(json, "longest_waiting_ns", site->longest_waiting_ns);
  json_times(json, "suspended_ns", &site->suspended);
  json_bool(json, "library", !site_is_user_code(&site->site));
}

static void write_thread(struct json_writer *json, const void *row) {
  const struct thread_totals *thread = row;
  json_uint(json, "pid", thread->pid);
  json_uint(json, "tid", thread->tid);
  json_string(json, "name", thread->name);
  json_uint(json, "earlier_threads", thread->takeovers);
  write_slices(json, &thread->run);
}

static void write_route(struct json_writer *json, const void *row) {
  const struct route_totals *route = row;
  write_site_identity(json, &route->site->site);
  json_uint(json, "pid", route->pid);
  json_uint(json, "from_tid", route->from_tid);
  json_string(json, "from_name", route->from_name);
  json_uint(json, "to_tid", route->to_tid);
  json_string(json, "to_name", route->to_name);
  json_uint(json, "hops", route->hops);
  json_bool(json, "leaves_pool", route_leaves_pool(route));
}

static void write_rows(struct json_writer *json, const char *key, const struct report *report,
                       const GPtrArray *rows, void (*write)(struct json_writer *, const void *)) {
  json_begin_array(json, key);
  for (unsigned i = 0; i < report_rows(report, rows); i++) {
    json_begin_object(json, NULL);
    write(json, rows->pdata[i]);
    json_end_object(json);
  }
  json_end_array(json);
}

void print_report_json(const struct report *report) {
  const struct totals *totals = report->totals;
  struct json_writer json = {.out = stdout};
  json_begin_object(&json, NULL);
  json_uint(&json, "traces", totals->traces);
  json_uint(&json, "duration_ns", totals->duration_ns);
  json_begin_object(&json, "coroutines");
  write_counts(&json, &totals->coroutines);
  json_end_object(&json);
  write_rows(&json, "functions", report, report->functions, write_function);
  write_rows(&json, "sites", report, report->sites, write_site);
  write_rows(&json, "threads", report, report->threads, write_thread);
  write_rows(&json, "routes", report, report->routes, write_route);
  json_begin_object(&json, "history");
  json_uint(&json, "events", totals->history.events);
  json_uint(&json, "overwritten", totals->history.overwritten);
  json_uint(&json, "lost", totals->history.lost);
  json_end_object(&json);
  json_losses(&json, &totals->losses);
  json_uint(&json, "findings", report->findings);
  json_end_object(&json);
}
