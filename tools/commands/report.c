#include "views/report.h"
#include "commands/command.h"
#include "model/findings.h"
#include "model/pools.h"
#include "reader/names.h"
#include "views/common.h"

#include <string.h>

enum { DEFAULT_ROWS = 8, UNSET = G_MININT };

enum key { BY_TOTAL, BY_MAX, BY_P50, BY_P99, BY_COUNT, BY_HOPS, BY_LIVE, BY_NAME, KEY_COUNT };

static const char *const key_names[] = {"total", "max",  "p50",  "p99",
                                        "count", "hops", "live", "name"};

static gboolean as_json, show_all, only_user_code;
static char *since_path, *sort_name, *filter;
static int limit = UNSET;

static const GOptionEntry options[] = {
    {"sort", 's', 0, G_OPTION_ARG_FILENAME, &sort_name,
     "Sort by total, max, p50, p99, count, hops, live or name", "KEY"},
    {"filter", 'f', 0, G_OPTION_ARG_FILENAME, &filter,
     "Keep rows whose function, file or awaiter has TEXT", "TEXT"},
    {"no-libraries", 0, 0, G_OPTION_ARG_NONE, &only_user_code, "Keep only your own code", NULL},
    {"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "Show N rows a table (default 8; 0 for all)", "N"},
    {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all, "Show every row, and every route of a hop", NULL},
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &since_path, "Count only what came after SNAPSHOT",
     "SNAPSHOT"},
    JSON_OPTION(&as_json),
    {0}};

struct ranked_row {
  void *row;
  bool goes_last;
  uint64_t figure;
  const char *name;
};

static int compare_rows(const void *left, const void *right) {
  const struct ranked_row *a = left, *b = right;
  if (a->goes_last != b->goes_last)
    return a->goes_last - b->goes_last;
  return a->figure != b->figure ? (a->figure < b->figure ? 1 : -1) : strcmp(a->name, b->name);
}

// Intervals that have not ended count too: the worst wait is often the one that never ends.
struct figures {
  const struct times *times;
  uint64_t open_ns;
  uint64_t longest_open_ns;
  uint64_t hops;
  uint64_t live;
};

static uint64_t figure_for(enum key key, struct figures figures) {
  switch (key) {
  case BY_TOTAL:
    return figures.times->total_ns + figures.open_ns;
  case BY_MAX:
    return MAX(figures.times->max_ns, figures.longest_open_ns);
  case BY_P50:
  case BY_P99:
    return times_percentile(figures.times, key == BY_P50 ? 50 : 99);
  case BY_COUNT:
    return figures.times->count;
  case BY_HOPS:
    return figures.hops;
  case BY_LIVE:
    return figures.live;
  default:
    return 0;
  }
}

// These fill in a row's rank, and give whether to keep it.
typedef bool ranker(struct ranked_row *ranked, enum key key);

static bool rank_by_site(struct ranked_row *ranked, const struct site *site) {
  bool is_library = !site_is_user_code(site);
  ranked->goes_last = is_library && !sort_name;
  ranked->name = site->function;
  return !(is_library && only_user_code);
}

static bool rank_site(struct ranked_row *ranked, enum key key) {
  const struct site_totals *row = ranked->row;
  ranked->figure =
      figure_for(key, (struct figures){&row->suspended, row->waiting_ns, row->longest_waiting_ns,
                                       row->hops, row->waiting});
  return rank_by_site(ranked, &row->site) && site_matches(&row->site, filter);
}

static bool rank_hopping_site(struct ranked_row *ranked, enum key key) {
  return ((const struct site_totals *)ranked->row)->hops && rank_site(ranked, key);
}

static bool rank_function(struct ranked_row *ranked, enum key key) {
  const struct function_totals *row = ranked->row;
  ranked->figure =
      figure_for(key, (struct figures){&row->run, row->running_ns, row->longest_running_ns,
                                       row->hops, row->coroutines.live});
  return rank_by_site(ranked, &row->site) && site_matches(&row->site, filter);
}

static bool rank_thread(struct ranked_row *ranked, enum key key) {
  const struct thread_totals *row = ranked->row;
  ranked->figure = figure_for(key, (struct figures){.times = &row->run});
  ranked->name = row->name;
  return true;
}

static bool rank_route(struct ranked_row *ranked, enum key key) {
  (void)key;
  const struct route_totals *row = ranked->row;
  ranked->figure = row->hops;
  return row->hops && rank_by_site(ranked, &row->site->site) &&
         site_matches(&row->site->site, filter);
}

// Spawning onto a pool is routine, and a library's hops repeat those of the user's awaits.
static bool rank_pool_route(struct ranked_row *ranked, enum key key) {
  const struct site *site = &((const struct route_totals *)ranked->row)->site->site;
  return (show_all || (site->kind != COINSTR_SITE_INITIAL && site_is_user_code(site))) &&
         rank_route(ranked, key);
}

static GPtrArray *choose_rows(const GPtrArray *rows, ranker *rank, enum key key) {
  g_autoptr(GArray) kept = g_array_new(false, false, sizeof(struct ranked_row));
  for (unsigned i = 0; i < rows->len; i++) {
    struct ranked_row ranked = {.row = rows->pdata[i]};
    if (rank(&ranked, key))
      g_array_append_val(kept, ranked);
  }
  g_array_sort(kept, compare_rows);
  GPtrArray *chosen = g_ptr_array_sized_new(kept->len);
  for (unsigned i = 0; i < kept->len; i++)
    g_ptr_array_add(chosen, g_array_index(kept, struct ranked_row, i).row);
  return chosen;
}

// KEY_COUNT if --sort names none.
static enum key chosen_key(enum key by_default) {
  if (!sort_name)
    return by_default;
  enum key key = 0;
  while (key < KEY_COUNT && strcmp(sort_name, key_names[key]) != 0)
    key++;
  return key;
}

struct gathered {
  struct totals *totals;
  char *process;
  struct findings *findings;
};

static bool subtract_snapshot(struct totals *totals, struct trace *trace, GError **error) {
  g_autoptr(Trace) snapshot = open_earlier_snapshot(since_path, trace, error);
  if (!snapshot)
    return false;
  g_autoptr(Totals) earlier = totals_new();
  totals_add(earlier, snapshot);
  if (earlier->losses.damaged_traces || earlier->losses.spilled_traces)
    return set_error(error, "%s is incomplete, so it cannot be subtracted", since_path);
  totals_subtract(totals, earlier);
  return true;
}

static bool add_trace(struct trace *trace, void *data, GError **error) {
  struct gathered *gathered = data;
  findings_add(gathered->findings, trace);
  totals_add(gathered->totals, trace);
  g_free(gathered->process);
  gathered->process = gathered->totals->traces == 1 ? describe_process(trace) : NULL;
  return !since_path || subtract_snapshot(gathered->totals, trace, error);
}

static void print_report(const struct gathered *gathered) {
  const struct totals *totals = gathered->totals;
  g_autoptr(GPtrArray) functions =
      choose_rows(totals->functions, rank_function, chosen_key(BY_MAX));
  g_autoptr(GPtrArray) sites = choose_rows(totals->sites, rank_site, chosen_key(BY_TOTAL));
  g_autoptr(GPtrArray) hopping = choose_rows(totals->sites, rank_hopping_site, BY_HOPS);
  g_autoptr(GPtrArray) threads = choose_rows(totals->threads, rank_thread, chosen_key(BY_TOTAL));
  g_autoptr(GPtrArray) routes = choose_rows(totals->routes, rank_route, BY_HOPS);
  g_autoptr(GPtrArray) between_pools = routes_between_pools(totals->routes);
  g_autoptr(GPtrArray) pool_routes = choose_rows(between_pools, rank_pool_route, BY_HOPS);
  struct report report = {.totals = totals,
                          .process = gathered->process,
                          .since = since_path,
                          .findings = findings_list(gathered->findings)->len,
                          .limit = limit != UNSET        ? (unsigned)limit
                                   : show_all || as_json ? 0
                                                         : DEFAULT_ROWS,
                          .all_routes = show_all,
                          .functions = functions,
                          .sites = sites,
                          .hopping_sites = hopping,
                          .threads = threads,
                          .routes = routes,
                          .pool_routes = pool_routes};
  (as_json ? print_report_json : print_report_text)(&report);
}

static bool check_options(char **operands, GError **error) {
  if (chosen_key(BY_TOTAL) == KEY_COUNT)
    return set_error(error,
                     "cannot sort by '%s': use total, max, p50, p99, count, hops, live or name",
                     sort_name);
  if (limit < 0 && limit != UNSET)
    return set_error(error, "--limit takes a number of rows, not %d", limit);
  if (since_path && operands[1])
    return set_error(error, "--since takes one trace, of the same process as the snapshot");
  return true;
}

static int run(char **operands, GError **error) {
  g_autoptr(Totals) totals = totals_new();
  g_autoptr(Findings) findings = findings_new(FINDINGS_BRIEF);
  struct gathered gathered = {.totals = totals, .findings = findings};
  bool is_read =
      check_options(operands, error) && trace_for_each(operands, add_trace, &gathered, error);
  if (is_read)
    print_report(&gathered);
  g_free(gathered.process);
  return is_read ? 0 : EXIT_ERROR;
}

REGISTER_COMMAND(
        .name = "report", .operands = "TRACE…", .min_operands = 1, .max_operands = ANY_NUMBER,
        .summary = "Show what waits longest, runs longest and changes thread",
        .details = "Gives totals by site, function and thread. Your own code comes before that of\n"
                   "libraries, unless --sort is given. Several traces merge by name and location.",
        .examples = "  coinstr report app.trace\n"
                    "  coinstr report --sort p99 --filter session.cpp 4242\n"
                    "  coinstr report --since before.trace 4242\n"
                    "  coinstr report --json traces/*.trace | jq .coroutines\n",
        .options = options, .run = run)
