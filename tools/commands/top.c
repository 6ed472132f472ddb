#include "views/top.h"
#include "commands/command.h"
#include "support/text.h"
#include "support/units.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_ROWS = 20, LEAST_INTERVAL_NS = 10000000 };

static gboolean by_site;
static char *interval_text, *sort_name;
static int count, limit = DEFAULT_ROWS;

static const GOptionEntry options[] = {
    {"interval", 'i', 0, G_OPTION_ARG_FILENAME, &interval_text, "Look every TIME (default 1s)",
     "TIME"},
    {"count", 'c', 0, G_OPTION_ARG_INT, &count, "Stop after N tables", "N"},
    {"sort", 's', 0, G_OPTION_ARG_FILENAME, &sort_name,
     "Sort by live, rate, busy, p99, hops, running, waiting or name", "KEY"},
    {"sites", 0, 0, G_OPTION_ARG_NONE, &by_site, "Start with sites; when piped, show only them",
     NULL},
    {"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "When piped, show N rows (default 20; 0 for all)",
     "N"},
    {0}};

static bool read_options(struct top *top, GError **error) {
  uint64_t interval_ns = 0;
  if (!parse_duration(interval_text ? interval_text : "1s", &interval_ns, error))
    return false;
  if (interval_ns < LEAST_INTERVAL_NS)
    return set_error(error, "--interval is at least 10ms, not %s", interval_text);
  if (count < 0 || limit < 0)
    return set_error(error, "--%s cannot be negative", count < 0 ? "count" : "limit");
  *top = (struct top){.interval_us = (gint64)(interval_ns / 1000),
                      .by_site = by_site,
                      .puts_libraries_last = !sort_name};
  while (sort_name && strcmp(sort_name, top_key_names[top->sort_key]) != 0)
    if (++top->sort_key == TOP_KEY_COUNT)
      return set_error(
          error, "cannot sort by '%s': use live, rate, busy, p99, hops, running, waiting or name",
          sort_name);
  return true;
}

static void print_paragraph(char **lines) {
  for (char **line = lines; *line; line++)
    puts(*line);
  g_strfreev(lines);
}

static void print_table(const struct top *top, bool of_sites) {
  unsigned total = top_rows(top, of_sites)->len,
           shown = limit ? MIN((unsigned)limit, total) : total;
  putchar('\n');
  print_paragraph(top_table(top, of_sites, 0, shown, terminal_width()));
  if (shown < total)
    printf("… and %s more, which --limit 0 shows\n", format_count(total - shown).text);
}

static void wait_and_update(struct top *top) {
  if (top_has_ended(top))
    return;
  g_usleep((gulong)MAX(top->due_us - g_get_monotonic_time(), 0));
  top_update(top);
}

static void print_snapshots(struct top *top) {
  for (int shown = 1;; shown++) {
    print_paragraph(top_heading(top));
    if (!top->by_site)
      print_table(top, false);
    print_table(top, true);
    if (top_has_ended(top))
      printf("\n%s\n", top_ending(top));
    if (fflush(stdout) != 0 || top_has_ended(top) || shown == count)
      return;
    wait_and_update(top);
    putchar('\n');
  }
}

static bool has_terminal(void) {
  return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static int run(char **operands, GError **error) {
  struct top top;
  g_autoptr(Trace) trace = read_options(&top, error) ? trace_open(operands[0], error) : NULL;
  if (!trace)
    return EXIT_ERROR;
  top.trace = trace;
  top_start(&top);
  wait_and_update(&top);
  if (!has_terminal() || !top_run_screen(&top, (unsigned)count))
    print_snapshots(&top);
  rates_clear(&top.rates);
  return 0;
}

REGISTER_COMMAND(
        .name = "top", .operands = "PID", .min_operands = 1, .max_operands = 1,
        .summary = "Watch a running process in a live table",
        .details =
            "Shows, by function or by site, how many coroutines are live, and for the last\n"
            "interval their rate, their share of one thread, their p99 wait and their hops.\n"
            "'running' and 'waiting' are the longest slice and wait that have not ended.\n"
            "Your own code comes before that of libraries, until you choose an order.\n\n"
            "Enter opens a row's stacks, Tab changes between functions and sites, s or the\n"
            "left and right arrows change the order, and q leaves. When piped, it prints\n"
            "plain tables until the process ends.",
        .examples = "  coinstr top 4242\n"
                    "  coinstr top --sort busy --interval 10s 4242 > top.log\n",
        .options = options, .run = run)
