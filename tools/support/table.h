// Aligned tables on standard output that fit the terminal.
#ifndef COINSTR_SUPPORT_TABLE_H
#define COINSTR_SUPPORT_TABLE_H

#include "support/text.h"

#include <glib.h>

enum column_kind {
  COLUMN_NUMBER, // Aligned right, and never cut.
  COLUMN_TEXT,   // Aligned left, and shortened if the table is too wide.
  COLUMN_EXTRA,  // Text that is left out if the table is much too wide.
  COLUMN_EXTRA_NUMBER,
};

struct column {
  const char *title;
  enum column_kind kind;
};

struct table;

// `columns` must outlive the table. A column whose cells are all "" is not shown.
struct table *table_new(const struct column *columns, unsigned count);
void table_free(struct table *table);
typedef struct table Table; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

// Takes one string for each column, and keeps terminal-safe copies.
void table_add_row(struct table *table, enum style style, ...);

// The titles and then each row, with no styles, fitted to `width` unless it is 0. Use g_strfreev.
char **table_lines(const struct table *table, unsigned width);
void table_print(const struct table *table);

#endif
