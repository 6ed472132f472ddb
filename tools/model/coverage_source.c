#include "model/coverage_source.h"

#include "model/totals_index.h"

#include <string.h>

// A compiled function. One trace may have several that are alike, as of a static function in a
// header, and the nth of them merges with the nth of another trace.
struct unit {
  const GArray *spots;
  uint32_t first;
  uint32_t count;
  GArray *copies; // The first spot of each.
  unsigned trace; // The last that had it, and how many copies it had.
  unsigned copies_seen;
};

// A trace that is being read.
struct reading {
  struct coverage_source *source;
  struct trace *trace;
  GHashTable *texts; // From a string's index to the kept copy.
  uint32_t *spots;   // By guard: the spot, plus one.
  uint32_t guard_count;
};

// Kept strings are equal only if they are the same.
static unsigned hash_function(const void *key) {
  const struct covered_function *function = key;
  return g_direct_hash(function->name) * 31 + g_direct_hash(function->file);
}

static gboolean is_same_function(const void *left, const void *right) {
  const struct covered_function *a = left, *b = right;
  return a->name == b->name && a->file == b->file;
}

static unsigned hash_line(const void *key) {
  const struct covered_line *line = key;
  return g_direct_hash(line->function) * 8191 + line->number;
}

static gboolean is_same_line(const void *left, const void *right) {
  const struct covered_line *a = left, *b = right;
  return a->function == b->function && a->number == b->number;
}

static const struct spot *spots_of(const struct unit *unit) {
  return &g_array_index(unit->spots, struct spot, unit->first);
}

static unsigned hash_unit(const void *key) {
  const struct unit *unit = key;
  unsigned hash = g_direct_hash(spots_of(unit)->symbol);
  for (uint32_t i = 0; i < unit->count; i++)
    hash = hash * 31 + g_direct_hash(spots_of(unit)[i].function) + spots_of(unit)[i].line_number;
  return hash;
}

static gboolean is_same_unit(const void *left, const void *right) {
  const struct unit *a = left, *b = right;
  bool is_same = a->count == b->count;
  for (uint32_t i = 0; is_same && i < a->count; i++)
    is_same = memcmp(&spots_of(a)[i], &spots_of(b)[i], offsetof(struct spot, unit)) == 0;
  return is_same;
}

static void free_function(void *function) {
  g_ptr_array_unref(((struct covered_function *)function)->lines);
  g_free(function);
}

static void free_unit(void *unit) {
  g_array_unref(((struct unit *)unit)->copies);
  g_free(unit);
}

struct coverage_source *coverage_source_new(void) {
  struct coverage_source source = {
      .totals = totals_new(),
      .spots = g_array_new(false, false, sizeof(struct spot)),
      .hits = g_array_new(false, false, sizeof(struct spot_hits)),
      .suspensions = g_hash_table_new(NULL, NULL),
      .functions = g_hash_table_new_full(hash_function, is_same_function, free_function, NULL),
      .lines = g_hash_table_new_full(hash_line, is_same_line, g_free, NULL),
      .units = g_hash_table_new_full(hash_unit, is_same_unit, free_unit, NULL)};
  return g_memdup2(&source, sizeof source);
}

void coverage_source_free(struct coverage_source *source) {
  g_hash_table_unref(source->units);
  g_hash_table_unref(source->lines);
  g_hash_table_unref(source->functions);
  g_hash_table_unref(source->suspensions);
  g_array_unref(source->hits);
  g_array_unref(source->spots);
  totals_free(source->totals);
  g_free(source);
}

struct covered_line *coverage_source_line(const struct coverage_source *source,
                                          const struct site *site) {
  struct covered_function function = {.name = site->function, .file = site->file};
  struct covered_line line = {.function = g_hash_table_lookup(source->functions, &function),
                              .number = site->line};
  return g_hash_table_lookup(source->lines, &line);
}

static const char *kept_text(const struct reading *reading, uint32_t index) {
  const char *text = g_hash_table_lookup(reading->texts, GUINT_TO_POINTER(index));
  if (!text) {
    text = totals_keep(reading->source->totals, trace_text(reading->trace, index));
    g_hash_table_insert(reading->texts, GUINT_TO_POINTER(index), (void *)text);
  }
  return text;
}

static struct covered_function *function_of(const struct reading *reading,
                                            const struct coinstr_guard_record *record) {
  struct covered_function key = {.name = kept_text(reading, record->function),
                                 .file = kept_text(reading, record->file)};
  struct covered_function *function = g_hash_table_lookup(reading->source->functions, &key);
  if (!function) {
    key.lines = g_ptr_array_new();
    function = g_memdup2(&key, sizeof key);
    g_hash_table_add(reading->source->functions, function);
  }
  if (record->line && (!function->line || record->line < function->line))
    function->line = record->line;
  return function;
}

static struct covered_line *line_of(const struct reading *reading,
                                    struct covered_function *function, uint32_t number) {
  struct covered_line key = {.function = function, .number = number};
  struct covered_line *line = g_hash_table_lookup(reading->source->lines, &key);
  if (!line) {
    line = g_memdup2(&key, sizeof key);
    g_hash_table_add(reading->source->lines, line);
    g_ptr_array_add(function->lines, line);
  }
  return line;
}

static void add_spot(const struct reading *reading, const struct coinstr_guard_record *record,
                     uint32_t unit) {
  GArray *spots = reading->source->spots;
  struct spot spot = {.function = function_of(reading, record),
                      .symbol = kept_text(reading, record->symbol),
                      .line_number = record->line,
                      .flags = record->flags,
                      .implies = record->implies <= spots->len - unit ? record->implies : 0,
                      .unit = unit};
  if ((record->flags & COINSTR_GUARD_LINE) && record->line)
    spot.line = line_of(reading, spot.function, record->line);
  g_array_append_val(spots, spot);
}

// The spots from `first` on are taken back if an earlier trace had them. Gives where they are.
static uint32_t merge_unit(struct coverage_source *source, uint32_t first) {
  struct unit key = {.spots = source->spots, .first = first, .count = source->spots->len - first};
  struct unit *unit = g_hash_table_lookup(source->units, &key);
  if (!unit) {
    key.copies = g_array_new(false, false, sizeof first);
    unit = g_memdup2(&key, sizeof key);
    g_hash_table_add(source->units, unit);
  }
  if (unit->trace != source->totals->traces)
    unit->copies_seen = 0;
  unit->trace = source->totals->traces;
  if (unit->copies_seen < unit->copies->len)
    g_array_set_size(source->spots, first);
  else
    g_array_append_val(unit->copies, first);
  return g_array_index(unit->copies, uint32_t, unit->copies_seen++);
}

// Reads the compiled function that starts at guard `start`, and gives the guard after it.
static uint32_t read_unit(const struct reading *reading, uint32_t start) {
  uint32_t first = reading->source->spots->len, end = start;
  struct coinstr_guard_record record;
  for (; end <= reading->guard_count &&
         trace_copy(reading->trace, COINSTR_POOL_GUARDS, end, &record) &&
         (end == start || !(record.flags & COINSTR_GUARD_FIRST));
       end++)
    add_spot(reading, &record, first);
  if (end == start)
    return start + 1;
  first = merge_unit(reading->source, first);
  for (uint32_t guard = start; guard < end; guard++)
    reading->spots[guard] = first + (guard - start) + 1;
  return end;
}

static void read_hits(const struct reading *reading, const struct coinstr_hit_record *record,
                      const struct site **coroutines, uint32_t site_count) {
  struct coverage_source *source = reading->source;
  if (record->guard == COINSTR_HIT_SUSPENSIONS) {
    void *row = totals_find_site(source->totals, trace_site(reading->trace, record->entry));
    size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(source->suspensions, row));
    g_hash_table_insert(source->suspensions, row, GSIZE_TO_POINTER(count + record->hits));
    return;
  }
  struct coinstr_guard_record guard;
  if (record->guard > reading->guard_count || !reading->spots[record->guard] ||
      !trace_copy(reading->trace, COINSTR_POOL_GUARDS, record->guard, &guard))
    return;
  uint32_t entry = (guard.flags & COINSTR_GUARD_OWNED) && guard.owner ? guard.owner : record->entry;
  entry = entry <= site_count ? entry : 0;
  if (entry && !coroutines[entry])
    coroutines[entry] = &function_row(source->totals, trace_site(reading->trace, entry))->site;
  struct spot_hits hits = {coroutines[entry], reading->spots[record->guard] - 1, record->hits};
  g_array_append_val(source->hits, hits);
}

void coverage_source_add(struct coverage_source *source, struct trace *trace) {
  totals_add(source->totals, trace);
  uint32_t site_count = trace_count(trace, COINSTR_POOL_SITES);
  for (uint32_t i = 1; i <= site_count; i++)
    if (trace_site(trace, i)->entry->index && trace_site(trace, i)->kind != COINSTR_SITE_ENTRY)
      site_row(source->totals, trace_site(trace, i));

  uint32_t guard_count = trace_count(trace, COINSTR_POOL_GUARDS);
  g_autoptr(GHashTable) texts = g_hash_table_new(NULL, NULL);
  g_autofree uint32_t *spots = g_new0(uint32_t, guard_count + 1);
  struct reading reading = {source, trace, texts, spots, guard_count};
  for (uint32_t guard = 1; guard <= guard_count;)
    guard = read_unit(&reading, guard);

  g_autofree const struct site **coroutines = g_new0(const struct site *, site_count + 1);
  struct coinstr_hit_record record;
  for (uint32_t i = trace_count(trace, COINSTR_POOL_HITS); i > 0; i--)
    if (trace_copy(trace, COINSTR_POOL_HITS, i, &record) && record.hits)
      read_hits(&reading, &record, coroutines, site_count);
}
