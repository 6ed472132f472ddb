#include "support/table.h"

#include <stdio.h>

// Text is cut to COMFORTABLE_WIDTH before extra columns go, and never below LEAST_WIDTH.
enum { GAP = 2, COMFORTABLE_WIDTH = 30, LEAST_WIDTH = 8 };

struct table {
  const struct column *columns;
  unsigned count;
  GPtrArray *cells; // By row, starting with the titles.
  GArray *styles;
};

struct table *table_new(const struct column *columns, unsigned count) {
  struct table *table = g_new(struct table, 1);
  *table = (struct table){columns, count, g_ptr_array_new_with_free_func(g_free),
                          g_array_new(false, false, sizeof(enum style))};
  for (unsigned i = 0; i < count; i++)
    g_ptr_array_add(table->cells, g_strdup(columns[i].title));
  enum style style = STYLE_DIM;
  g_array_append_val(table->styles, style);
  return table;
}

void table_free(struct table *table) {
  if (!table)
    return;
  g_ptr_array_unref(table->cells);
  g_array_unref(table->styles);
  g_free(table);
}

void table_add_row(struct table *table, enum style style, ...) {
  va_list cells;
  va_start(cells, style);
  for (unsigned i = 0; i < table->count; i++)
    g_ptr_array_add(table->cells, g_strdup(text_safe(va_arg(cells, const char *))));
  va_end(cells);
  g_array_append_val(table->styles, style);
}

static bool is_number(const struct table *table, unsigned column) {
  enum column_kind kind = table->columns[column].kind;
  return kind == COLUMN_NUMBER || kind == COLUMN_EXTRA_NUMBER;
}

// 0 for a column that is not shown.
static unsigned natural_width(const struct table *table, unsigned column) {
  unsigned width = 0;
  for (unsigned i = table->count + column; i < table->cells->len; i += table->count) {
    unsigned cell = text_width(table->cells->pdata[i]);
    width = MAX(width, cell);
  }
  bool has_rows = table->cells->len > table->count;
  return width == 0 && has_rows ? 0 : MAX(width, text_width(table->columns[column].title));
}

// The width of a line if no text took more than `limit`.
static unsigned line_width(const struct table *table, const unsigned *widths, unsigned limit) {
  unsigned total = 0;
  for (unsigned i = 0; i < table->count; i++)
    if (widths[i])
      total += (total ? GAP : 0) + (is_number(table, i) ? widths[i] : MIN(widths[i], limit));
  return total;
}

static void fit_widths(const struct table *table, unsigned *widths, unsigned room) {
  for (unsigned i = table->count; i-- > 0;)
    if (table->columns[i].kind >= COLUMN_EXTRA &&
        line_width(table, widths, COMFORTABLE_WIDTH) > room)
      widths[i] = 0;
  unsigned limit = MAX(room, LEAST_WIDTH);
  while (limit > LEAST_WIDTH && line_width(table, widths, limit) > room)
    limit--;
  for (unsigned i = 0; i < table->count; i++)
    if (!is_number(table, i))
      widths[i] = MIN(widths[i], limit);
}

static char *format_row(const struct table *table, unsigned row, const unsigned *widths) {
  GString *line = g_string_new("");
  for (unsigned i = 0; i < table->count; i++) {
    if (!widths[i])
      continue;
    g_autofree char *cell = text_fit(table->cells->pdata[row * table->count + i], widths[i]);
    int padding = (int)(widths[i] - text_width(cell));
    int before = is_number(table, i) ? padding : 0;
    g_string_append_printf(line, "%*s%s%*s", before, "", cell, padding - before + GAP, "");
  }
  return g_strchomp(g_string_free(line, false));
}

char **table_lines(const struct table *table, unsigned width) {
  g_autofree unsigned *widths = g_new(unsigned, table->count);
  for (unsigned i = 0; i < table->count; i++)
    widths[i] = natural_width(table, i);
  if (width)
    fit_widths(table, widths, width);
  char **lines = g_new0(char *, table->styles->len + 1);
  for (unsigned row = 0; row < table->styles->len; row++)
    lines[row] = format_row(table, row, widths);
  return lines;
}

void table_print(const struct table *table) {
  g_auto(GStrv) lines = table_lines(table, terminal_width());
  for (unsigned row = 0; lines[row]; row++) {
    enum style style = g_array_index(table->styles, enum style, row);
    if (style == STYLE_PLAIN)
      puts(lines[row]);
    else
      printf("%s%s%s\n", style_code(style), lines[row], style_code(STYLE_PLAIN));
  }
}
