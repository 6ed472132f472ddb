#include "model/coverage_uses.h"

#include "reader/names.h"

#include <string.h>

struct counter {
  struct coverage *coverage;
  const struct spot *spots;
  bool *was_hit; // By spot, as is `counts`.
  // Of the coroutine that is being counted.
  uint64_t *counts;
  GArray *reached; // The spots that have a count.
};

// A line's count in one compiled function, which has a spot for each block that the line is in.
struct unit_line {
  struct covered_line *line;
  uint32_t unit;
  uint64_t runs;
};

static int compare_coroutines(const struct site *a, const struct site *b) {
  if (a == b || !a || !b)
    return COMPARE(!a, !b);
  int order = strcmp(a->function, b->function);
  order = order ? order : strcmp(a->file, b->file);
  return order ? order : COMPARE((uintptr_t)a, (uintptr_t)b);
}

static int compare_hits(const void *left, const void *right) {
  const struct spot_hits *a = left, *b = right;
  return a->coroutine != b->coroutine ? COMPARE((uintptr_t)a->coroutine, (uintptr_t)b->coroutine)
                                      : COMPARE(a->spot, b->spot);
}

static int compare_spots_falling(const void *left, const void *right) {
  return COMPARE(*(const uint32_t *)right, *(const uint32_t *)left);
}

static int compare_unit_lines(const void *left, const void *right) {
  const struct unit_line *a = left, *b = right;
  if (a->line != b->line)
    return a->line->number != b->line->number ? COMPARE(a->line->number, b->line->number)
                                              : COMPARE((uintptr_t)a->line, (uintptr_t)b->line);
  return a->unit != b->unit ? COMPARE(a->unit, b->unit) : COMPARE(b->runs, a->runs);
}

static int compare_function_uses(const void *left, const void *right) {
  const struct function_use *a = *(void *const *)left, *b = *(void *const *)right;
  return a->hits != b->hits ? COMPARE(b->hits, a->hits)
                            : strcmp(a->function->name, b->function->name);
}

static int compare_coroutine_uses(const void *left, const void *right) {
  const struct coroutine_use *a = *(void *const *)left, *b = *(void *const *)right;
  return a->coroutine && b->coroutine && a->hits != b->hits
             ? COMPARE(b->hits, a->hits)
             : compare_coroutines(a->coroutine, b->coroutine);
}

static int compare_guards(const void *left, const void *right) {
  const struct guard_hits *a = left, *b = right;
  return a->guard != b->guard ? COMPARE(a->guard, b->guard)
                              : compare_coroutines(a->coroutine, b->coroutine);
}

static void free_function_use(void *use) {
  g_array_unref(((struct function_use *)use)->lines);
  g_free(use);
}

static void free_coroutine_use(void *use) {
  g_ptr_array_unref(((struct coroutine_use *)use)->functions);
  g_free(use);
}

static void add_guard(const struct counter *counter, struct spot_hits hits) {
  const struct spot *spot = &counter->spots[hits.spot];
  struct guard_hits row = {.coroutine = hits.coroutine,
                           .function = spot->function,
                           .symbol = spot->symbol,
                           .guard = hits.spot + 1,
                           .line = spot->line_number,
                           .hits = hits.hits};
  g_array_append_val(counter->coverage->guards, row);
}

static struct function_use *use_of(struct coroutine_use *coroutine, GHashTable *uses,
                                   struct covered_function *function) {
  struct function_use *use = g_hash_table_lookup(uses, function);
  if (use)
    return use;
  use = g_new0(struct function_use, 1);
  use->function = function;
  use->lines = g_array_new(false, false, sizeof(struct line_runs));
  function->ran = true;
  g_hash_table_insert(uses, function, use);
  g_ptr_array_add(coroutine->functions, use);
  return use;
}

// Lists a spot and all that it implies. Being listed adds 1 to a count, until spread_counts.
static void reach(const struct counter *counter, uint32_t spot) {
  for (; !counter->counts[spot]; spot -= counter->spots[spot].implies) {
    counter->counts[spot] = 1;
    g_array_append_val(counter->reached, spot);
  }
}

static void count_hits(const struct counter *counter, struct coroutine_use *coroutine,
                       GHashTable *uses, struct spot_hits hits) {
  const struct spot *spot = &counter->spots[hits.spot];
  reach(counter, hits.spot);
  counter->counts[hits.spot] += hits.hits;
  if (!(spot->flags & COINSTR_GUARD_REAL))
    return;
  counter->was_hit[hits.spot] = true;
  add_guard(counter, hits);
  struct function_use *use = use_of(coroutine, uses, spot->function);
  use->hits += hits.hits;
  coroutine->hits += hits.hits;
  if ((spot->flags & (COINSTR_GUARD_ENTRY | COINSTR_GUARD_PART)) == COINSTR_GUARD_ENTRY) {
    use->calls += hits.hits;
    spot->function->calls += hits.hits;
  }
}

// Passes each count on to the spot that it implies, and clears it. Gives struct unit_line.
static GArray *spread_counts(const struct counter *counter) {
  GArray *lines = g_array_new(false, false, sizeof(struct unit_line));
  g_array_sort(counter->reached, compare_spots_falling);
  for (unsigned i = 0; i < counter->reached->len; i++) {
    uint32_t index = g_array_index(counter->reached, uint32_t, i);
    const struct spot *spot = &counter->spots[index];
    struct unit_line line = {spot->line, spot->unit, counter->counts[index] - 1};
    counter->counts[index - spot->implies] += line.runs;
    counter->counts[index] = 0;
    if (spot->line)
      g_array_append_val(lines, line);
  }
  g_array_set_size(counter->reached, 0);
  return lines;
}

// A line ran as often as its busiest block, in each compiled function that holds it. A split
// line ran as often as in the busiest of those.
static void count_lines(const struct counter *counter, struct coroutine_use *coroutine,
                        GHashTable *uses) {
  g_autoptr(GArray) lines = spread_counts(counter);
  g_array_sort(lines, compare_unit_lines);
  for (unsigned i = 0; i < lines->len; i++) {
    const struct unit_line *at = &g_array_index(lines, struct unit_line, i);
    bool is_new = i == 0 || at[-1].line != at->line;
    if (!is_new && at[-1].unit == at->unit)
      continue;
    GArray *rows = use_of(coroutine, uses, at->line->function)->lines;
    if (is_new)
      g_array_append_vals(rows, &(struct line_runs){at->line, 0}, 1);
    struct line_runs *row = &g_array_index(rows, struct line_runs, rows->len - 1);
    uint64_t more = at->line->is_split ? at->runs - MIN(row->runs, at->runs) : at->runs;
    row->runs += more;
    at->line->runs += more;
  }
}

// For all the hits of one coroutine function, by rising spot.
static void count_coroutine(const struct counter *counter, const struct spot_hits *hits,
                            const struct spot_hits *end) {
  struct coroutine_use *coroutine = g_new0(struct coroutine_use, 1);
  coroutine->coroutine = hits->coroutine;
  coroutine->functions = g_ptr_array_new_with_free_func(free_function_use);
  g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
  while (hits < end) {
    struct spot_hits sum = *hits++;
    for (; hits < end && hits->spot == sum.spot; hits++)
      sum.hits += hits->hits;
    count_hits(counter, coroutine, uses, sum);
  }
  count_lines(counter, coroutine, uses);
  g_ptr_array_sort(coroutine->functions, compare_function_uses);
  g_ptr_array_add(counter->coverage->coroutines, coroutine);
}

static void add_guards_never_hit(const struct counter *counter, uint32_t spot_count) {
  struct tally *tally = &counter->coverage->guard_tally;
  for (uint32_t spot = 0; spot < spot_count; spot++) {
    if (!(counter->spots[spot].flags & COINSTR_GUARD_REAL))
      continue;
    tally->all++;
    tally->covered += counter->was_hit[spot];
    if (!counter->was_hit[spot])
      add_guard(counter, (struct spot_hits){.spot = spot});
  }
}

void count_uses(struct coverage *coverage, const char *coroutine) {
  const GArray *spots = coverage->source->spots;
  GArray *all_hits = coverage->source->hits;
  coverage->guards = g_array_new(false, false, sizeof(struct guard_hits));
  coverage->coroutines = g_ptr_array_new_with_free_func(free_coroutine_use);
  g_autofree bool *was_hit = g_new0(bool, spots->len + 1);
  g_autofree uint64_t *counts = g_new0(uint64_t, spots->len + 1);
  g_autoptr(GArray) reached = g_array_new(false, false, sizeof(uint32_t));
  struct counter counter = {coverage, (void *)spots->data, was_hit, counts, reached};
  g_array_sort(all_hits, compare_hits);
  const struct spot_hits *hits = (void *)all_hits->data;
  for (unsigned start = 0, end = 0; start < all_hits->len; start = end) {
    while (end < all_hits->len && hits[end].coroutine == hits[start].coroutine)
      end++;
    if (!coroutine || (hits[start].coroutine && site_matches(hits[start].coroutine, coroutine)))
      count_coroutine(&counter, hits + start, hits + end);
  }
  add_guards_never_hit(&counter, spots->len);
  g_array_sort(coverage->guards, compare_guards);
  g_ptr_array_sort(coverage->coroutines, compare_coroutine_uses);
}
