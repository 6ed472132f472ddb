#include "views/dump.h"
#include "commands/command.h"
#include "reader/names.h"
#include "support/units.h"
#include "views/common.h"

#include <string.h>

enum { DEFAULT_GROUPS = 50, UNSET = G_MININT };

static gboolean as_json, as_tree, show_each, show_all;
static char *since_path, *filter, *id_text;
static int limit = UNSET;

static const GOptionEntry options[] = {
    {"tree", 't', 0, G_OPTION_ARG_NONE, &as_tree, "Merge stacks at their roots", NULL},
    {"each", 'e', 0, G_OPTION_ARG_NONE, &show_each, "List each coroutine, with no grouping", NULL},
    {"id", 0, 0, G_OPTION_ARG_FILENAME, &id_text, "Show one coroutine and its stacks", "N"},
    {"filter", 'f', 0, G_OPTION_ARG_FILENAME, &filter,
     "Keep stacks with TEXT in a function, file, awaiter or label", "TEXT"},
    {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all, "Show library frames, and cut nothing short",
     NULL},
    {"limit", 'n', 0, G_OPTION_ARG_INT, &limit, "Show N groups (default 50; 0 for all)", "N"},
    {"since", 0, 0, G_OPTION_ARG_FILENAME, &since_path, "Show the stacks that grew after SNAPSHOT",
     "SNAPSHOT"},
    JSON_OPTION(&as_json),
    {0}};

static uint64_t wanted_id;

// `matches` remembers the answer for each site.
static bool is_wanted(const struct live_coroutine *coroutine, void *matches) {
  if (wanted_id)
    return coroutine->id == wanted_id;
  void *answer;
  if (!g_hash_table_lookup_extended(matches, coroutine->site, NULL, &answer)) {
    answer = GINT_TO_POINTER(site_matches(coroutine->site, filter));
    g_hash_table_insert(matches, (void *)coroutine->site, answer);
  }
  return answer || (coroutine->label && strstr(coroutine->label, filter));
}

static bool check_options(GError **error) {
  wanted_id = 0;
  if (limit < 0 && limit != UNSET)
    return set_error(error, "--limit takes a number of groups, not %d", limit);
  if (id_text && !parse_id(id_text, &wanted_id, error))
    return false;
  if (as_tree + show_each + as_json > 1)
    return set_error(error, "--tree, --each and --json are different forms: choose one");
  if (since_path && (as_tree || show_each || id_text))
    return set_error(error, "--since compares groups of stacks, so it takes no --tree, --each or "
                            "--id");
  if (id_text && filter)
    return set_error(error, "--id and --filter both choose stacks: give one");
  return true;
}

static bool compare_with_snapshot(struct dump *dump, GHashTable *matches, GError **error) {
  struct trace *trace = dump->live->trace;
  g_autoptr(Trace) snapshot = open_earlier_snapshot(since_path, trace, error);
  if (!snapshot)
    return false;
  g_autoptr(Live) live = live_new(snapshot);
  struct losses losses = {0};
  losses_add(&losses, snapshot);
  if (losses.damaged_traces || losses.spilled_traces)
    return set_error(error, "%s is incomplete, so it cannot be compared with", since_path);
  g_autoptr(Stacks) earlier = stacks_new_through(live, filter ? is_wanted : NULL, matches);
  dump->shrunk_groups = stacks_compare(dump->stacks, earlier);
  dump->interval_ns = trace_age(trace, trace_now(snapshot));
  dump->since = since_path;
  return true;
}

static void print_text(const struct dump *dump, const struct live_coroutine *chosen) {
  print_dump_heading(dump);
  if (filter && dump->stacks->frames->len == 0)
    puts("No stack matches the filter");
  if (as_tree)
    print_dump_tree(dump);
  else if (show_each)
    print_dump_each(dump);
  else if (chosen)
    print_dump_one(dump, chosen);
  else
    print_dump_groups(dump);
  struct losses losses = {0};
  losses_add(&losses, dump->live->trace);
  print_losses(stdout, &losses);
}

static bool show(struct dump *dump, GHashTable *matches, GError **error) {
  const struct live_coroutine *chosen = wanted_id ? live_find(dump->live, wanted_id) : NULL;
  if (wanted_id && !chosen)
    return set_error(error, "no coroutine with ID %s is live in %s: 'events --id' shows its past",
                     id_text, trace_name(dump->live->trace));
  if (since_path && !compare_with_snapshot(dump, matches, error))
    return false;
  dump->style.all = show_all;
  dump->limit = limit != UNSET                     ? (unsigned)limit
                : show_all || show_each || as_json ? 0
                                                   : DEFAULT_GROUPS;
  if (as_json)
    print_dump_json(dump);
  else
    print_text(dump, chosen);
  fflush(stdout);
  print_dump_notes(dump);
  return true;
}

static int run(char **operands, GError **error) {
  g_autoptr(Trace) trace = check_options(error) ? trace_open(operands[0], error) : NULL;
  if (!trace)
    return EXIT_ERROR;
  g_autoptr(GHashTable) matches = g_hash_table_new(NULL, NULL);
  struct dump dump = dump_open(trace, wanted_id || filter ? is_wanted : NULL, matches);
  bool is_shown = show(&dump, matches, error);
  dump_close(&dump);
  return is_shown ? 0 : EXIT_ERROR;
}

REGISTER_COMMAND(
        .name = "dump", .operands = "TRACE", .min_operands = 1, .max_operands = 1,
        .summary = "Show what every live coroutine waits for",
        .details = "Gives async stacks, from the innermost await to the root, with equal stacks\n"
                   "grouped and running coroutines first. The process may be running, hung or\n"
                   "dead, and is never stopped or signalled.",
        .examples = "  coinstr dump 4242\n"
                    "  coinstr dump --tree coinstr.4242.trace\n"
                    "  coinstr dump --since before.trace 4242\n"
                    "  coinstr dump --json 4242 | jq '.coroutines[] | select(.blocked_in)'\n",
        .options = options, .run = run)
