// The live table, as lines of text and on a terminal's screen.
#ifndef COINSTR_VIEWS_TOP_H
#define COINSTR_VIEWS_TOP_H

#include "model/rates.h"

// A sort key is an enum rate_figure, or this.
enum { TOP_BY_NAME = RATE_FIGURE_COUNT, TOP_KEY_COUNT };

extern const char *const top_key_names[TOP_KEY_COUNT];

struct top {
  struct trace *trace;
  struct rates rates;
  gint64 interval_us;
  gint64 due_us; // Of the next look, on the monotonic clock.
  unsigned sort_key;
  bool by_site;
  bool puts_libraries_last; // Until the user chooses an order.
};

// Takes the first look, against which the next, soon after, gives rates.
void top_start(struct top *top);
void top_update(struct top *top);
void top_sort(struct top *top);

static inline bool top_has_ended(const struct top *top) {
  return trace_status(top->trace) != TRACE_RUNNING;
}

static inline const char *top_ending(const struct top *top) {
  return trace_status(top->trace) == TRACE_SNAPSHOT ? "A snapshot does not change."
                                                    : "The process has ended.";
}

static inline GArray *top_rows(const struct top *top, bool by_site) {
  return by_site ? top->rates.sites : top->rates.functions;
}

// These give terminal-safe lines. Use g_strfreev.
char **top_heading(const struct top *top);
// The titles, and then at most `count` rows from `first`.
char **top_table(const struct top *top, bool by_site, unsigned first, unsigned count,
                 unsigned width);
// The async stacks that pass through a row's function or site.
char **top_stacks(const struct top *top, const struct site *site);

// Runs until the user leaves, or after `count` tables unless that is 0. False if the terminal
// cannot show it.
bool top_run_screen(struct top *top, unsigned count);

#endif
