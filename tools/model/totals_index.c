#include "model/totals_index.h"

#include <string.h>

struct totals_index {
  GStringChunk *strings;
  GHashTable *functions; // Each is a set of the rows themselves.
  GHashTable *sites;
  GHashTable *threads;
  GHashTable *routes;
};

static unsigned hash_site(const void *key) {
  const struct site *site = key;
  return g_str_hash(site->function) * 31 + g_str_hash(site->file) + site->line * 8191 +
         site->column * 127 + (site->line ? 0 : site->ordinal) + site->kind;
}

// An edit elsewhere in a function shifts its ordinals, so they count only where lines are missing.
static gboolean is_same_site(const void *left, const void *right) {
  const struct site *a = left, *b = right;
  return a->kind == b->kind && a->line == b->line && a->column == b->column &&
         (a->line || a->ordinal == b->ordinal) && strcmp(a->function, b->function) == 0 &&
         strcmp(a->file, b->file) == 0 && strcmp(a->awaiter, b->awaiter) == 0;
}

static unsigned hash_process(struct process_key process) {
  return (unsigned)(process.run_id ^ process.start_realtime_ns ^ process.pid);
}

static unsigned hash_thread(const void *key) {
  const struct thread_row *row = key;
  return hash_process(row->process) + row->index;
}

static gboolean is_same_thread(const void *left, const void *right) {
  const struct thread_row *a = left, *b = right;
  return a->index == b->index && memcmp(&a->process, &b->process, sizeof a->process) == 0;
}

static unsigned hash_route(const void *key) {
  const struct route_row *row = key;
  return hash_process(row->process) + g_direct_hash(row->totals.site) +
         row->totals.from_tid * 65599 + row->totals.to_tid;
}

static gboolean is_same_route(const void *left, const void *right) {
  const struct route_row *a = left, *b = right;
  return a->totals.site == b->totals.site && a->totals.from_tid == b->totals.from_tid &&
         a->totals.to_tid == b->totals.to_tid &&
         memcmp(&a->process, &b->process, sizeof a->process) == 0;
}

static void free_function(void *row) {
  times_clear(&((struct function_totals *)row)->run);
  g_free(row);
}

static void free_site(void *row) {
  times_clear(&((struct site_totals *)row)->suspended);
  g_free(row);
}

static void free_thread(void *row) {
  times_clear(&((struct thread_totals *)row)->run);
  g_free(row);
}

struct totals *totals_new(void) {
  struct totals *totals = g_new0(struct totals, 1);
  totals->functions = g_ptr_array_new();
  totals->sites = g_ptr_array_new();
  totals->threads = g_ptr_array_new();
  totals->routes = g_ptr_array_new();
  totals->index = g_new(struct totals_index, 1);
  *totals->index = (struct totals_index){
      .strings = g_string_chunk_new(4096),
      .functions = g_hash_table_new_full(hash_site, is_same_site, free_function, NULL),
      .sites = g_hash_table_new_full(hash_site, is_same_site, free_site, NULL),
      .threads = g_hash_table_new_full(hash_thread, is_same_thread, free_thread, NULL),
      .routes = g_hash_table_new_full(hash_route, is_same_route, g_free, NULL)};
  return totals;
}

void totals_free(struct totals *totals) {
  if (!totals)
    return;
  g_ptr_array_unref(totals->functions);
  g_ptr_array_unref(totals->sites);
  g_ptr_array_unref(totals->threads);
  g_ptr_array_unref(totals->routes);
  g_hash_table_unref(totals->index->functions);
  g_hash_table_unref(totals->index->sites);
  g_hash_table_unref(totals->index->threads);
  g_hash_table_unref(totals->index->routes);
  g_string_chunk_free(totals->index->strings);
  g_free(totals->index);
  g_free(totals);
}

const char *totals_keep(struct totals *totals, const char *text) {
  return g_string_chunk_insert_const(totals->index->strings, text);
}

static struct site keep_site(struct totals *totals, const struct site *site,
                             const struct site *entry) {
  struct site copy = *site;
  copy.entry = entry;
  copy.function = totals_keep(totals, site->function);
  copy.file = totals_keep(totals, site->file);
  copy.awaiter = totals_keep(totals, site->awaiter);
  return copy;
}

static void *add_row(GHashTable *index, GPtrArray *rows, void *row) {
  g_hash_table_add(index, row);
  g_ptr_array_add(rows, row);
  return row;
}

struct function_totals *totals_find_function(const struct totals *totals, const struct site *site) {
  return g_hash_table_lookup(totals->index->functions, site->entry);
}

struct site_totals *totals_find_site(const struct totals *totals, const struct site *site) {
  return g_hash_table_lookup(totals->index->sites, site);
}

struct function_totals *function_row(struct totals *totals, const struct site *site) {
  struct function_totals *row = totals_find_function(totals, site);
  if (row) {
    row->site.frame_bytes = MAX(row->site.frame_bytes, site->entry->frame_bytes);
    return row;
  }
  row = g_new0(struct function_totals, 1);
  row->site = keep_site(totals, site->entry, &row->site);
  return add_row(totals->index->functions, totals->functions, row);
}

struct site_totals *site_row(struct totals *totals, const struct site *site) {
  struct site_totals *row = totals_find_site(totals, site);
  if (row)
    return row;
  row = g_new0(struct site_totals, 1);
  row->function = function_row(totals, site);
  row->site = keep_site(totals, site, &row->function->site);
  return add_row(totals->index->sites, totals->sites, row);
}

struct thread_totals *thread_row(struct totals *totals, struct process_key process,
                                 uint32_t index) {
  struct thread_row key = {{.pid = (uint32_t)process.pid, .name = ""}, process, index};
  struct thread_totals *row = g_hash_table_lookup(totals->index->threads, &key);
  return row ? row : add_row(totals->index->threads, totals->threads, g_memdup2(&key, sizeof key));
}

struct route_totals *route_row(struct totals *totals, struct process_key process,
                               struct site_totals *site, uint32_t from_tid, uint32_t to_tid) {
  struct route_row key = {{site, (uint32_t)process.pid, from_tid, to_tid, "", "", 0}, process};
  struct route_totals *row = g_hash_table_lookup(totals->index->routes, &key);
  return row ? row : add_row(totals->index->routes, totals->routes, g_memdup2(&key, sizeof key));
}
