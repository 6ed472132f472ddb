#include "model/coverage.h"

#include "model/coverage_uses.h"
#include "reader/names.h"
#include "support/error.h"

#include <string.h>

int compare_covered_lines(const void *left, const void *right) {
  const struct covered_line *a = *(void *const *)left, *b = *(void *const *)right;
  return COMPARE(a->number, b->number);
}

static int compare_functions(const void *left, const void *right) {
  const struct covered_function *a = *(void *const *)left, *b = *(void *const *)right;
  if (a->file != b->file)
    return strcmp(a->file, b->file);
  return a->line != b->line ? COMPARE(a->line, b->line) : strcmp(a->name, b->name);
}

static int compare_awaits(const void *left, const void *right) {
  const struct site *a = ((const struct covered_await *)left)->site;
  const struct site *b = ((const struct covered_await *)right)->site;
  return a->file != b->file ? strcmp(a->file, b->file) : COMPARE(a->line, b->line);
}

static GPtrArray *list_functions(const struct coverage_source *source) {
  GPtrArray *functions = g_ptr_array_new();
  GHashTableIter rows;
  g_hash_table_iter_init(&rows, source->functions);
  for (void *function; g_hash_table_iter_next(&rows, &function, NULL);) {
    g_ptr_array_sort(((struct covered_function *)function)->lines, compare_covered_lines);
    g_ptr_array_add(functions, function);
  }
  g_ptr_array_sort(functions, compare_functions);
  return functions;
}

// An await that is ready has no probe, so only its line can tell whether it was reached.
static bool was_never_reached(const struct coverage_source *source, const struct site_totals *row) {
  const struct function_totals *function = row->function;
  const struct covered_line *line = coverage_source_line(source, &row->site);
  bool has_run = function->coroutines.created || function->run.count || function->running;
  return !row->declined && (!has_run || (line && !line->runs));
}

static struct covered_await judge_await(const struct coverage_source *source,
                                        const struct site_totals *row) {
  // Code without guards does not count the suspensions that end in the frame's destruction.
  uint64_t begun = GPOINTER_TO_SIZE(g_hash_table_lookup(source->suspensions, row));
  struct covered_await await = {
      .site = &row->site,
      .resumes = row->suspended.count,
      .suspensions = MAX(begun - MIN(row->declined, begun), row->suspended.count + row->waiting)};
  if (await.suspensions)
    await.state = await.resumes ? AWAIT_RESUMED : AWAIT_NEVER_RESUMED;
  else
    await.state = was_never_reached(source, row) ? AWAIT_NEVER_REACHED : AWAIT_NEVER_SUSPENDED;
  return await;
}

static bool site_is_await(const struct site *site) {
  return site->kind == COINSTR_SITE_AWAIT || site->kind == COINSTR_SITE_YIELD;
}

static GArray *list_awaits(const struct coverage_source *source, const char *coroutine) {
  GArray *awaits = g_array_new(false, false, sizeof(struct covered_await));
  for (unsigned i = 0; i < source->totals->sites->len; i++) {
    const struct site_totals *row = source->totals->sites->pdata[i];
    if (!site_is_await(&row->site) || !site_matches(&row->function->site, coroutine))
      continue;
    struct covered_await await = judge_await(source, row);
    g_array_append_val(awaits, await);
  }
  g_array_sort(awaits, compare_awaits);
  return awaits;
}

static bool has_inlining(const GArray *all) {
  const struct spot *spots = (void *)all->data;
  for (unsigned i = 0; i < all->len; i++)
    if (spots[i].function->name != spots[spots[i].unit].function->name &&
        is_user_code(spots[i].function->name, spots[i].function->file))
      return true;
  return false;
}

static void mark_split_lines(const struct coverage_source *source) {
  for (unsigned i = 0; i < source->totals->sites->len; i++) {
    const struct site_totals *row = source->totals->sites->pdata[i];
    struct covered_line *line = coverage_source_line(source, &row->site);
    if (line && row->site.kind != COINSTR_SITE_SWITCH)
      line->is_split = true;
  }
}

static bool add_trace(struct trace *trace, void *data, GError **error) {
  (void)error;
  struct coverage *coverage = data;
  coverage_source_add(coverage->source, trace);
  losses_add(&coverage->losses, trace);
  return true;
}

bool set_no_guards_error(char **traces, GError **error) {
  return set_error(error, "%s no guards: build with -fsanitize-coverage=trace-pc-guard",
                   traces[1] ? "these traces have" : "this trace has");
}

struct coverage *coverage_read(char **traces, const char *coroutine, GError **error) {
  g_autoptr(Coverage) coverage = g_new0(struct coverage, 1);
  coverage->source = coverage_source_new();
  if (!trace_for_each(traces, add_trace, coverage, error))
    return NULL;
  if (!coverage->source->spots->len) {
    set_no_guards_error(traces, error);
    return NULL;
  }
  mark_split_lines(coverage->source);
  count_uses(coverage, coroutine);
  coverage->functions = list_functions(coverage->source);
  coverage->awaits = list_awaits(coverage->source, coroutine);
  coverage->has_inlining = has_inlining(coverage->source->spots);
  return g_steal_pointer(&coverage);
}

void coverage_free(struct coverage *coverage) {
  if (!coverage)
    return;
  if (coverage->guards) {
    g_array_unref(coverage->guards);
    g_ptr_array_unref(coverage->coroutines);
    g_ptr_array_unref(coverage->functions);
    g_array_unref(coverage->awaits);
  }
  coverage_source_free(coverage->source);
  g_free(coverage);
}

const char *await_state_name(enum await_state state) {
  static const char *const names[] = {"never reached", "never suspended", "never resumed",
                                      "resumed"};
  return names[state];
}
