#include "support/text.h"
#include "views/top.h"

#include <curses.h>
#include <locale.h>
#include <unistd.h>

enum { ESCAPE = 27, ESCAPE_DELAY_MS = 50, IDLE_MS = 1000 };

struct view {
  struct top *top;
  int cursor;     // The chosen row.
  int first_row;  // The first on the screen.
  char **stacks;  // The lines that are shown in place of the table, or NULL.
  int first_line; // Of those.
  int page;       // How many rows or lines fit.
};

static void draw_line(int y, const char *text, attr_t attributes) {
  g_autofree char *fitted = text_fit(text, (unsigned)COLS);
  attrset(attributes);
  mvhline(y, 0, ' ' | attributes, COLS);
  mvaddstr(y, 0, fitted);
  attrset(A_NORMAL);
}

static int row_count(const struct view *view) {
  return (int)top_rows(view->top, view->top->by_site)->len;
}

static const struct site *site_at(const struct view *view, int row) {
  const GArray *rows = top_rows(view->top, view->top->by_site);
  return row < row_count(view) ? g_array_index(rows, struct rate_row, row).site : NULL;
}

static void draw_table(struct view *view, int y) {
  const struct top *top = view->top;
  view->page = MAX(LINES - y - 2, 1);
  view->cursor = MAX(MIN(view->cursor, row_count(view) - 1), 0);
  view->first_row = MIN(view->first_row, MAX(row_count(view) - view->page, 0));
  view->first_row = CLAMP(view->first_row, view->cursor - view->page + 1, view->cursor);
  g_auto(GStrv) lines =
      top_table(top, top->by_site, (unsigned)view->first_row, (unsigned)view->page, (unsigned)COLS);
  draw_line(y, lines[0], A_BOLD);
  for (int i = 0; lines[i + 1]; i++) {
    int row = view->first_row + i;
    draw_line(y + 1 + i, lines[i + 1], row == view->cursor ? A_REVERSE : A_NORMAL);
  }
  g_autofree char *keys =
      g_strdup_printf("Enter stacks   Tab %s   s or ←→ sort: %s   q quit",
                      top->by_site ? "functions" : "sites", top_key_names[top->sort_key]);
  draw_line(LINES - 1, keys, A_REVERSE);
}

static void draw_stacks(struct view *view, int y) {
  int count = (int)g_strv_length(view->stacks);
  view->page = MAX(LINES - y - 1, 1);
  view->first_line = MAX(MIN(view->first_line, count - view->page), 0);
  for (int i = 0; i < view->page && view->first_line + i < count; i++) {
    const char *line = view->stacks[view->first_line + i];
    draw_line(y + i, line, *line == ' ' ? A_NORMAL : A_BOLD);
  }
  draw_line(LINES - 1, "Esc back   ↑↓ scroll   q quit", A_REVERSE);
}

static void draw(struct view *view) {
  erase();
  g_auto(GStrv) heading = top_heading(view->top);
  int y = 0;
  for (; heading[y]; y++)
    draw_line(y, heading[y], y == 0 ? A_BOLD : A_NORMAL);
  if (top_has_ended(view->top))
    draw_line(y, top_ending(view->top), A_REVERSE);
  if (view->stacks)
    draw_stacks(view, y + 1);
  else
    draw_table(view, y + 1);
  refresh();
}

// The cursor stays on its row as the order changes, unless it is at the top.
static void update(struct view *view) {
  const struct site *chosen = view->cursor ? site_at(view, view->cursor) : NULL;
  struct site key = chosen ? *chosen : (struct site){0};
  g_autofree char *function = g_strdup(key.function);
  top_update(view->top);
  for (int row = 0; chosen && row < row_count(view); row++) {
    const struct site *site = site_at(view, row);
    if (site->ordinal == key.ordinal && g_str_equal(site->function, function))
      view->cursor = row;
  }
}

static void step_sort_key(struct view *view, unsigned step) {
  struct top *top = view->top;
  do
    top->sort_key = (top->sort_key + step) % TOP_KEY_COUNT;
  while (top->by_site && top->sort_key == RATE_BUSY);
  top->puts_libraries_last = false;
  top_sort(top);
  view->cursor = 0;
}

static void open_stacks(struct view *view) {
  if (!site_at(view, view->cursor))
    return;
  trace_refresh(view->top->trace);
  view->stacks = top_stacks(view->top, site_at(view, view->cursor));
  view->first_line = 0;
}

static int distance_for(const struct view *view, int key) {
  enum { FAR = 1 << 28 };
  switch (key) {
  case KEY_UP:
  case 'k':
    return -1;
  case KEY_DOWN:
  case 'j':
    return 1;
  case KEY_PPAGE:
    return -view->page;
  case KEY_NPAGE:
  case ' ':
    return view->page;
  case KEY_HOME:
    return -FAR;
  case KEY_END:
    return FAR;
  default:
    return 0;
  }
}

static void handle_key(struct view *view, int key) {
  bool is_enter = key == '\n' || key == '\r' || key == KEY_ENTER;
  *(view->stacks ? &view->first_line : &view->cursor) += distance_for(view, key);
  if (view->stacks) {
    if (is_enter || key == ESCAPE || key == KEY_LEFT || key == KEY_BACKSPACE)
      g_clear_pointer(&view->stacks, g_strfreev);
  } else if (is_enter) {
    open_stacks(view);
  } else if (key == '\t') {
    view->top->by_site = !view->top->by_site;
    view->cursor = 0;
  } else if (key == 's' || key == '>' || key == KEY_RIGHT) {
    step_sort_key(view, 1);
  } else if (key == '<' || key == KEY_LEFT) {
    step_sort_key(view, TOP_KEY_COUNT - 1);
  }
}

bool top_run_screen(struct top *top, unsigned count) {
  // Names are UTF-8, whatever the locale.
  setlocale(LC_CTYPE, "C.UTF-8");
  SCREEN *screen = newterm(NULL, stdout, stdin);
  if (!screen)
    return false;
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  set_escdelay(ESCAPE_DELAY_MS);
  struct view view = {.top = top};
  // A terminal that has hung up is no longer one.
  for (unsigned shown = 1; isatty(STDIN_FILENO);) {
    draw(&view);
    gint64 wait_ms = (top->due_us - g_get_monotonic_time() + 999) / 1000;
    timeout(top_has_ended(top) ? IDLE_MS : (int)CLAMP(wait_ms, 0, G_MAXINT));
    int key = getch();
    if (key == 'q')
      break;
    bool had_ended = top_has_ended(top);
    handle_key(&view, key);
    bool is_due = g_get_monotonic_time() >= top->due_us;
    if (is_due && count && shown++ >= count)
      break;
    if (!had_ended && (is_due || top_has_ended(top)))
      update(&view);
  }
  g_strfreev(view.stacks);
  endwin();
  delscreen(screen);
  return true;
}
