#include "reader/names.h"
#include "support/table.h"
#include "support/units.h"
#include "views/common.h"
#include "views/coverage.h"

static const char *location(const char *file, uint32_t line) {
  return site_location(&(struct site){.kind = COINSTR_SITE_ENTRY, .file = file, .line = line});
}

static const struct covered_line *line_at(const struct covered_function *function, unsigned i) {
  return function->lines->pdata[i];
}

static void print_heading(const char *title, const char *rest) {
  printf("\n%s%s%s%s\n", style_code(STYLE_BOLD), text_safe(title), style_code(STYLE_PLAIN),
         text_safe(rest));
}

static void count(struct tally *tally, bool is_covered) {
  tally->all++;
  tally->covered += is_covered;
}

static void print_tally(const char *title, struct tally tally, const char *verb) {
  if (tally.all)
    printf("%-10s %s of %s %s\n", title, format_count(tally.covered).text,
           format_count(tally.all).text, verb);
}

static void print_summary(const struct coverage_view *view) {
  const struct coverage *coverage = view->coverage;
  struct tally functions = {0}, lines = {0}, awaits = {0};
  for (unsigned i = 0; i < coverage->functions->len; i++) {
    const struct covered_function *function = coverage->functions->pdata[i];
    if (!view_keeps(view, function))
      continue;
    count(&functions, function->ran);
    for (unsigned j = 0; j < function->lines->len; j++)
      count(&lines, line_at(function, j)->runs);
  }
  for (unsigned i = 0; i < coverage->awaits->len; i++) {
    const struct covered_await *row = &g_array_index(coverage->awaits, struct covered_await, i);
    if (view_keeps_site(view, row->site))
      count(&awaits, row->state == AWAIT_RESUMED);
  }
  print_tally("Functions", functions, "ran");
  print_tally("Lines", lines, "ran");
  print_tally("Awaits", awaits, "were resumed");
  uint64_t hidden = coverage->functions->len - functions.all;
  print_tally("Guards", coverage->guard_tally, hidden ? "were hit, in all code" : "were hit");
  if (hidden && !view->filter)
    printf("Left out: %s function%s of libraries, which --all shows.\n", format_count(hidden).text,
           plural(hidden));
  print_losses(stdout, &coverage->losses);
}

static void append_range(GString *text, uint32_t first, uint32_t last) {
  g_string_append_printf(text, "%s%u", text->len ? " " : "", first);
  if (last != first)
    g_string_append_printf(text, "-%u", last);
}

// "12-14×10 17×2": lines that follow each other in the function, and ran as often, are joined.
static char *describe_lines(const struct function_use *use) {
  GString *text = g_string_new("");
  const struct line_runs *rows = (void *)use->lines->data;
  for (unsigned i = 0, at = 0; i < use->lines->len; i++) {
    while (line_at(use->function, at) != rows[i].line)
      at++;
    uint32_t first = rows[i].line->number;
    for (; i + 1 < use->lines->len && rows[i + 1].line == line_at(use->function, at + 1) &&
           rows[i + 1].runs == rows[i].runs;
         i++)
      at++;
    append_range(text, first, rows[i].line->number);
    g_string_append_printf(text, "×%s", format_count(rows[i].runs).text);
  }
  return g_string_free(text, false);
}

static void add_function_row(struct table *table, const struct function_use *use) {
  g_autofree char *lines = describe_lines(use);
  table_add_row(table, STYLE_PLAIN, use->calls ? format_count(use->calls).text : "-",
                format_count(use->hits).text, short_name(use->function->name),
                short_path(use->function->file), lines);
}

static void add_line_rows(struct table *table, const struct function_use *use) {
  for (unsigned i = 0; i < use->lines->len; i++) {
    const struct line_runs *row = &g_array_index(use->lines, struct line_runs, i);
    table_add_row(table, STYLE_PLAIN, format_count(row->runs).text,
                  location(use->function->file, row->line->number),
                  short_name(use->function->name));
  }
}

static void print_coroutine(const struct coverage_view *view, const struct coroutine_use *use) {
  static const struct column by_function[] = {{"calls", COLUMN_NUMBER},
                                              {"hits", COLUMN_NUMBER},
                                              {"function", COLUMN_TEXT},
                                              {"file", COLUMN_TEXT},
                                              {"lines×runs", COLUMN_TEXT}};
  static const struct column by_line[] = {
      {"runs", COLUMN_NUMBER}, {"line", COLUMN_TEXT}, {"function", COLUMN_TEXT}};
  g_autoptr(Table) table = view->by_line ? table_new(by_line, G_N_ELEMENTS(by_line))
                                         : table_new(by_function, G_N_ELEMENTS(by_function));
  bool has_rows = false;
  for (unsigned i = 0; i < use->functions->len; i++) {
    const struct function_use *function = use->functions->pdata[i];
    if (!view_keeps(view, function->function))
      continue;
    (view->by_line ? add_line_rows : add_function_row)(table, function);
    has_rows = true;
  }
  if (!has_rows)
    return;
  const char *where = use->coroutine ? site_location(use->coroutine) : "";
  g_autofree char *rest = g_strdup_printf("%s%s, %s hit%s", *where ? " " : "", where,
                                          format_count(use->hits).text, plural(use->hits));
  print_heading(use->coroutine ? short_name(use->coroutine->function) : "Outside any coroutine",
                rest);
  table_print(table);
}

// NULL if all of them ran.
static char *describe_missed_lines(const struct covered_function *function) {
  if (!function->ran)
    return g_strdup("all");
  GString *text = g_string_new("");
  for (unsigned i = 0; i < function->lines->len; i++) {
    if (line_at(function, i)->runs)
      continue;
    uint32_t first = line_at(function, i)->number;
    while (i + 1 < function->lines->len && !line_at(function, i + 1)->runs)
      i++;
    append_range(text, first, line_at(function, i)->number);
  }
  return g_string_free(text, text->len == 0);
}

static void print_never_ran(const struct coverage_view *view) {
  static const struct column columns[] = {
      {"function", COLUMN_TEXT}, {"where", COLUMN_TEXT}, {"lines", COLUMN_TEXT}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  bool has_rows = false;
  for (unsigned i = 0; i < view->coverage->functions->len; i++) {
    const struct covered_function *function = view->coverage->functions->pdata[i];
    g_autofree char *lines = view_keeps(view, function) ? describe_missed_lines(function) : NULL;
    if (!lines)
      continue;
    table_add_row(table, STYLE_PLAIN, short_name(function->name),
                  location(function->file, function->line), lines);
    has_rows = true;
  }
  if (has_rows) {
    print_heading("Never ran",
                  view->coverage->has_inlining
                      ? ", or was optimised away where it did: build with -O0 to be sure"
                      : "");
    table_print(table);
  }
}

static void print_awaits(const struct coverage_view *view) {
  static const struct column columns[] = {{"state", COLUMN_TEXT},
                                          {"coroutine", COLUMN_TEXT},
                                          {"where", COLUMN_TEXT},
                                          {"awaiter", COLUMN_EXTRA}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  bool has_rows = false;
  for (unsigned i = 0; i < view->coverage->awaits->len; i++) {
    const struct covered_await *row =
        &g_array_index(view->coverage->awaits, struct covered_await, i);
    if (row->state == AWAIT_RESUMED || !view_keeps_site(view, row->site))
      continue;
    table_add_row(table, STYLE_PLAIN, await_state_name(row->state), short_name(row->site->function),
                  site_location(row->site), short_name(row->site->awaiter));
    has_rows = true;
  }
  if (has_rows) {
    print_heading("Awaits that were not exercised", "");
    table_print(table);
  }
}

void print_coverage_text(const struct coverage_view *view) {
  print_summary(view);
  for (unsigned i = 0; i < view->coverage->coroutines->len && !ferror(stdout); i++)
    print_coroutine(view, view->coverage->coroutines->pdata[i]);
  print_never_ran(view);
  print_awaits(view);
}
