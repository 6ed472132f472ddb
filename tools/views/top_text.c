#include "reader/names.h"
#include "support/table.h"
#include "support/units.h"
#include "views/common.h"
#include "views/dump.h"
#include "views/top.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_INTERVAL_US = 250000, MAX_GROUPS = 200, USUAL_WIDTH = 80 };

const char *const top_key_names[] = {"live", "rate",    "busy",    "p99",
                                     "hops", "running", "waiting", "name"};

void top_start(struct top *top) {
  rates_update(&top->rates, top->trace);
  top_sort(top);
  top->due_us = g_get_monotonic_time() + MIN(top->interval_us, FIRST_INTERVAL_US);
}

void top_update(struct top *top) {
  trace_refresh(top->trace);
  rates_update(&top->rates, top->trace);
  top_sort(top);
  top->due_us = g_get_monotonic_time() + top->interval_us;
}

static int compare_rows(const void *a, const void *b, void *data) {
  const struct rate_row *first = a, *second = b;
  const struct top *top = data;
  if (top->puts_libraries_last && first->is_user_code != second->is_user_code)
    return first->is_user_code ? -1 : 1;
  bool has_no_busy = top->sort_key == RATE_BUSY && first->site->kind != COINSTR_SITE_ENTRY;
  unsigned key = has_no_busy ? RATE_STARTS : top->sort_key;
  if (key != TOP_BY_NAME && first->figures[key] != second->figures[key])
    return first->figures[key] < second->figures[key] ? 1 : -1;
  int order = strcmp(first->site->function, second->site->function);
  return order
             ? order
             : (first->site->line > second->site->line) - (first->site->line < second->site->line);
}

void top_sort(struct top *top) {
  g_array_sort_with_data(top->rates.functions, compare_rows, top);
  g_array_sort_with_data(top->rates.sites, compare_rows, top);
}

static struct quantity format_figure(const struct rate_row *row, enum rate_figure figure) {
  double value = row->figures[figure];
  uint64_t whole = (uint64_t)fmin(round(value), 1e18);
  struct quantity quantity = {"-"};
  if (value <= 0)
    return figure == RATE_LIVE || figure == RATE_STARTS || !row->site ? format_count(0) : quantity;
  switch (figure) {
  case RATE_BUSY:
    g_snprintf(quantity.text, sizeof quantity.text, "%.1f%%", value * 100);
    return quantity;
  case RATE_STARTS:
  case RATE_HOPS:
    g_snprintf(quantity.text, sizeof quantity.text, "%.1f", value);
    return value < 10 ? quantity : format_count(whole);
  case RATE_LIVE:
    return format_count(whole);
  default:
    return format_duration(whole);
  }
}

char **top_heading(const struct top *top) {
  const struct rate_row *sum = &top->rates.sum;
  g_autofree char *process = describe_process(top->trace);
  g_autofree char *summary = g_strdup_printf(
      "%s live; in the last %s: %s created/s, %s hops/s, %.1f%% busy",
      format_figure(sum, RATE_LIVE).text, format_duration(top->rates.interval_ns).text,
      format_figure(sum, RATE_STARTS).text, format_figure(sum, RATE_HOPS).text,
      sum->figures[RATE_BUSY] * 100);
  g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
  g_strv_builder_add_many(lines, text_safe(process), summary, NULL);
  g_auto(GStrv) losses = losses_describe(&top->rates.totals->losses);
  for (char **loss = losses; *loss; loss++) {
    g_autofree char *line = g_strconcat("Incomplete: ", *loss, NULL);
    g_strv_builder_add(lines, line);
  }
  return g_strv_builder_end(lines);
}

static char *name_row(const struct site *site) {
  const char *remark = site->kind == COINSTR_SITE_INITIAL && site->line ? " (start)"
                       : site->kind == COINSTR_SITE_FINAL && site->line ? " (end)"
                                                                        : "";
  return g_strchomp(
      g_strconcat(short_name(site->function), " ", site_location(site), remark, NULL));
}

// A narrow terminal keeps the column that gives the order, and drops others from the right. One of
// the usual width gives up only the hops, since a hang shows in the last two columns.
static enum column_kind kind_of(const struct top *top, enum rate_figure figure, unsigned width) {
  bool may_go = figure == RATE_HOPS || width < USUAL_WIDTH;
  return may_go && figure != top->sort_key ? COLUMN_EXTRA_NUMBER : COLUMN_NUMBER;
}

char **top_table(const struct top *top, bool by_site, unsigned first, unsigned count,
                 unsigned width) {
  const struct column columns[] = {
      {"live", COLUMN_NUMBER},
      {by_site ? "resumes/s" : "created/s", kind_of(top, RATE_STARTS, width)},
      {"busy", kind_of(top, RATE_BUSY, width)},
      {"p99 wait", kind_of(top, RATE_P99_NS, width)},
      {"hops/s", kind_of(top, RATE_HOPS, width)},
      {"running", kind_of(top, RATE_RUNNING_NS, width)},
      {"waiting", kind_of(top, RATE_WAITING_NS, width)},
      {by_site ? "site" : "function", COLUMN_TEXT},
      {"awaiter", COLUMN_EXTRA}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  const GArray *rows = top_rows(top, by_site);
  for (unsigned i = first; i < rows->len && i - first < count; i++) {
    const struct rate_row *row = &g_array_index(rows, struct rate_row, i);
    g_autofree char *name = name_row(row->site);
    table_add_row(table, STYLE_PLAIN, format_figure(row, RATE_LIVE).text,
                  format_figure(row, RATE_STARTS).text,
                  by_site ? "" : format_figure(row, RATE_BUSY).text,
                  format_figure(row, RATE_P99_NS).text, format_figure(row, RATE_HOPS).text,
                  format_figure(row, RATE_RUNNING_NS).text,
                  format_figure(row, RATE_WAITING_NS).text, name, short_name(row->site->awaiter));
  }
  return table_lines(table, width);
}

struct choice {
  const struct totals *totals;
  const void *row;
  GHashTable *rows; // By the trace's sites, since totals merge equal ones.
  bool by_site;
};

static const void *row_of(const struct choice *choice, const struct site *site) {
  return choice->by_site ? (const void *)totals_find_site(choice->totals, site)
                         : totals_find_function(choice->totals, site);
}

static bool is_in_row(const struct live_coroutine *coroutine, void *data) {
  struct choice *choice = data;
  void *row;
  if (!g_hash_table_lookup_extended(choice->rows, coroutine->site, NULL, &row))
    g_hash_table_insert(choice->rows, (void *)coroutine->site,
                        row = (void *)row_of(choice, coroutine->site));
  return row == choice->row;
}

char **top_stacks(const struct top *top, const struct site *site) {
  g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
  struct choice choice = {top->rates.totals, NULL, rows, site->kind != COINSTR_SITE_ENTRY};
  choice.row = row_of(&choice, site);
  char *text = NULL;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  if (!out)
    return g_new0(char *, 1);
  struct dump dump = dump_open(top->trace, is_in_row, &choice);
  dump.out = out;
  dump.limit = MAX_GROUPS;
  dump.style = (struct stack_style){.plain = true, .all = !site_is_user_code(site)};
  g_autofree char *name = name_row(site);
  fprintf(out, "Stacks through %s\n%s", text_safe(name),
          dump.stacks->groups->len ? "" : "\nNone is live now");
  print_dump_groups(&dump);
  dump_close(&dump);
  fclose(out);
  char **lines = g_strsplit(g_strchomp(text), "\n", 0);
  free(text);
  return lines;
}
