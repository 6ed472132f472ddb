#include "model/pools.h"
#include "reader/names.h"
#include "support/table.h"
#include "support/units.h"
#include "views/common.h"
#include "views/report.h"

static struct quantity count_or_blank(uint64_t count) {
  return count ? format_count(count) : (struct quantity){""};
}

static struct quantity duration_if(bool is_known, uint64_t ns) {
  return is_known ? format_duration(ns) : (struct quantity){""};
}

static struct quantity percentile(const struct times *times, unsigned percent) {
  return duration_if(times->count, times_percentile(times, percent));
}

static enum style style_of(const struct site *site) {
  return site_is_user_code(site) ? STYLE_PLAIN : STYLE_DIM;
}

static char *describe_site(const struct site *site) {
  bool is_implicit = site->kind == COINSTR_SITE_INITIAL && site->line;
  return g_strchomp(g_strconcat(short_name(site->function), " ", site_location(site),
                                is_implicit ? " (start)" : NULL, NULL));
}

static void print_section(const char *title, const struct table *table, unsigned shown,
                          unsigned total) {
  printf("\n%s%s%s", style_code(STYLE_BOLD), title, style_code(STYLE_PLAIN));
  if (shown < total)
    printf(" (%u of %s; --all shows the rest)", shown, format_count(total).text);
  puts(total ? "" : ": none");
  if (total)
    table_print(table);
}

static void print_waits(const struct report *report) {
  static const struct column columns[] = {
      {"total", COLUMN_NUMBER}, {"p50", COLUMN_EXTRA_NUMBER}, {"p99", COLUMN_NUMBER},
      {"max", COLUMN_NUMBER},   {"resumes", COLUMN_NUMBER},   {"still waiting", COLUMN_NUMBER},
      {"site", COLUMN_TEXT},    {"awaiter", COLUMN_EXTRA}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  for (unsigned i = 0; i < report->sites->len; i++) {
    struct site_totals *row = report->sites->pdata[i];
    if (row->site.kind != COINSTR_SITE_FINAL && (row->suspended.count || row->waiting))
      g_ptr_array_add(rows, row);
  }
  for (unsigned i = 0; i < report_rows(report, rows); i++) {
    const struct site_totals *row = rows->pdata[i];
    const struct times *times = &row->suspended;
    g_autofree char *site = describe_site(&row->site);
    g_autofree char *waiting = g_strdup_printf("%s for %s", format_count(row->waiting).text,
                                               format_duration(row->longest_waiting_ns).text);
    table_add_row(table, style_of(&row->site), duration_if(times->count, times->total_ns).text,
                  percentile(times, 50).text, percentile(times, 99).text,
                  percentile(times, 100).text, format_count(times->count).text,
                  row->waiting ? waiting : "", site, short_name(row->site.awaiter));
  }
  print_section("Longest waits", table, report_rows(report, rows), rows->len);
}

static void print_runs(const struct report *report) {
  static const struct column columns[] = {
      {"max", COLUMN_NUMBER},    {"p99", COLUMN_NUMBER},
      {"total", COLUMN_NUMBER},  {"still running", COLUMN_NUMBER},
      {"slices", COLUMN_NUMBER}, {"created", COLUMN_EXTRA_NUMBER},
      {"live", COLUMN_NUMBER},   {"frame", COLUMN_EXTRA_NUMBER},
      {"function", COLUMN_TEXT}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  g_autoptr(GPtrArray) rows = g_ptr_array_new();
  for (unsigned i = 0; i < report->functions->len; i++) {
    struct function_totals *row = report->functions->pdata[i];
    if (row->run.count || row->coroutines.created || row->coroutines.live)
      g_ptr_array_add(rows, row);
  }
  for (unsigned i = 0; i < report_rows(report, rows); i++) {
    const struct function_totals *row = rows->pdata[i];
    g_autofree char *function = describe_site(&row->site);
    table_add_row(
        table, style_of(&row->site), percentile(&row->run, 100).text,
        percentile(&row->run, 99).text, duration_if(row->run.count, row->run.total_ns).text,
        duration_if(row->running, row->longest_running_ns).text, format_count(row->run.count).text,
        format_count(row->coroutines.created).text, count_or_blank(row->coroutines.live).text,
        row->site.frame_bytes ? format_bytes(row->site.frame_bytes).text : "", function);
  }
  print_section("Longest runs without yielding", table, report_rows(report, rows), rows->len);
}

// From each site to its routes, in their order.
static GHashTable *group_routes(const GPtrArray *routes) {
  GHashTable *groups = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (unsigned i = 0; i < routes->len; i++) {
    struct route_totals *route = routes->pdata[i];
    if (!g_hash_table_contains(groups, route->site))
      g_hash_table_insert(groups, route->site, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(groups, route->site), route);
  }
  return groups;
}

static char *describe_route(const struct route_totals *route) {
  return g_strdup_printf("%s → %s", describe_thread(route->from_name, route->from_tid),
                         describe_thread(route->to_name, route->to_tid));
}

static void add_hopping_site(struct table *table, const struct report *report,
                             const struct site_totals *row, const GPtrArray *routes) {
  unsigned count = routes ? routes->len : 0;
  g_autofree char *site = describe_site(&row->site);
  g_autofree char *busiest = count && !report->all_routes ? describe_route(routes->pdata[0]) : NULL;
  g_autofree char *share = g_strdup_printf(
      "%.0f%%", 100.0 * (double)row->hops / (double)MAX(row->suspended.count, row->hops));
  table_add_row(table, style_of(&row->site), format_count(row->hops).text, share,
                format_count(count).text, site, busiest ? busiest : "");
  for (unsigned i = 0; report->all_routes && i < count; i++) {
    const struct route_totals *route = routes->pdata[i];
    g_autofree char *text = describe_route(route);
    table_add_row(table, style_of(&row->site), format_count(route->hops).text, "", "", "", text);
  }
}

static void print_hops(const struct report *report) {
  const struct column columns[] = {{"hops", COLUMN_NUMBER},
                                   {"of resumes", COLUMN_EXTRA_NUMBER},
                                   {"routes", COLUMN_EXTRA_NUMBER},
                                   {"site", COLUMN_TEXT},
                                   {report->all_routes ? "route" : "busiest route", COLUMN_TEXT}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  g_autoptr(GHashTable) routes = group_routes(report->routes);
  const GPtrArray *rows = report->hopping_sites;
  for (unsigned i = 0; i < report_rows(report, rows); i++)
    add_hopping_site(table, report, rows->pdata[i], g_hash_table_lookup(routes, rows->pdata[i]));
  print_section("Hops between threads", table, report_rows(report, rows), rows->len);
}

static bool has_hops_within_pools(const GPtrArray *routes) {
  for (unsigned i = 0; i < routes->len; i++)
    if (!route_leaves_pool(routes->pdata[i]))
      return true;
  return false;
}

// Without hops of both kinds, this would only repeat the table above.
static void print_pool_hops(const struct report *report) {
  static const struct column columns[] = {
      {"hops", COLUMN_NUMBER}, {"site", COLUMN_TEXT}, {"route", COLUMN_TEXT}};
  const GPtrArray *rows = report->pool_routes;
  if (!rows->len || !has_hops_within_pools(report->routes))
    return;
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  for (unsigned i = 0; i < report_rows(report, rows); i++) {
    const struct route_totals *row = rows->pdata[i];
    g_autofree char *site = describe_site(&row->site->site);
    g_autofree char *route = g_strdup_printf("%s → %s", row->from_name, row->to_name);
    table_add_row(table, style_of(&row->site->site), format_count(row->hops).text, site, route);
  }
  print_section("Hops to another pool of threads", table, report_rows(report, rows), rows->len);
}

static void print_threads(const struct report *report) {
  static const struct column columns[] = {{"total", COLUMN_NUMBER}, {"p99", COLUMN_NUMBER},
                                          {"max", COLUMN_NUMBER},   {"slices", COLUMN_NUMBER},
                                          {"pid", COLUMN_NUMBER},   {"thread", COLUMN_TEXT}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  const GPtrArray *rows = report->threads;
  for (unsigned i = 0; i < report_rows(report, rows); i++) {
    const struct thread_totals *row = rows->pdata[i];
    const char *name = describe_thread(row->name, row->tid);
    g_autofree char *shared =
        g_strdup_printf("%s and %s before it", name, format_count(row->takeovers).text);
    table_add_row(
        table, STYLE_PLAIN, format_duration(row->run.total_ns).text, percentile(&row->run, 99).text,
        percentile(&row->run, 100).text, format_count(row->run.count).text,
        report->process ? "" : format_number(row->pid).text, row->takeovers ? shared : name);
  }
  print_section("Run time by thread", table, report_rows(report, rows), rows->len);
}

static void print_heading(const struct report *report) {
  const struct totals *totals = report->totals;
  const struct coroutine_counts *counts = &totals->coroutines;
  if (report->process)
    puts(text_safe(report->process));
  else
    printf("%s traces, %s in all\n", format_count(totals->traces).text,
           format_duration(totals->duration_ns).text);
  if (report->since)
    printf("In the %s since %s:\n", format_duration(totals->duration_ns).text,
           text_safe(report->since));
  printf("%s coroutine%s created, %s finished, %s cancelled, %s live",
         format_count(counts->created).text, plural(counts->created),
         format_count(counts->finished).text, format_count(counts->cancelled).text,
         format_count(counts->live).text);
  if (counts->inherited)
    printf(" (%s inherited through fork)", format_count(counts->inherited).text);
  putchar('\n');
  print_losses(stdout, &totals->losses);
}

static bool lacks_lines(const struct totals *totals) {
  for (unsigned i = 0; i < totals->sites->len; i++) {
    const struct site *site = &((const struct site_totals *)totals->sites->pdata[i])->site;
    if (site->kind && !site->line && !site->entry->line && site_is_user_code(site))
      return true;
  }
  return false;
}

static void print_footer(const struct report *report) {
  const struct history_counts *history = &report->totals->history;
  putchar('\n');
  if (lacks_lines(report->totals))
    puts("Some sites have no file and line: add -g when you compile.");
  printf("History: %s event%s", format_count(history->events).text, plural(history->events));
  if (history->overwritten)
    printf(", after %s that were overwritten; the totals count all",
           format_count(history->overwritten).text);
  puts(".");
  if (report->findings)
    printf("%s%s finding%s%s%s: run 'coinstr check'.\n", style_code(STYLE_RED),
           format_count(report->findings).text, plural(report->findings), style_code(STYLE_PLAIN),
           report->since ? " since the process began" : "");
  else
    puts("0 findings.");
}

void print_report_text(const struct report *report) {
  print_heading(report);
  print_waits(report);
  print_runs(report);
  print_hops(report);
  print_pool_hops(report);
  print_threads(report);
  print_footer(report);
}
