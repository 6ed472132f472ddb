#include "export/html_timeline.h"

#include "support/text.h"
#include "views/common.h"

enum { LATEST = 80000, LONGEST = 20000, MAX_LABELS = 4000, MAX_ROWS = 256, BINS = 1000 };

struct kept_slice {
  uint64_t start_ns;
  uint64_t ns;
  uint64_t id;
  const struct site *site;
  const struct site *end_site;
  uint16_t row;
  uint16_t hop_row; // These two count from 1, and 0 is none.
  uint16_t label;
  uint16_t depth;
};

struct row {
  uint32_t tid;
  uint16_t number;
  uint64_t busy_ns[BINS];
};

struct timeline {
  const struct export_input *input;
  unsigned shares;
  struct replay_span span;
  uint64_t bin_ns;
  GPtrArray *rows;
  GHashTable *rows_by_tid;
  GPtrArray *labels;
  GHashTable *label_numbers;
  struct kept_slice *latest; // A ring.
  uint64_t count;
  uint64_t without_row;
  GArray *longest; // Of those that have left the ring.
  uint64_t least_long_ns;
  uint64_t whole_from_ns; // No slice that ended later is left out.
};

struct timeline *timeline_new(const struct export_input *input, unsigned shares) {
  struct replay_span span = replay_span(input->replay);
  struct timeline timeline = {.input = input,
                              .shares = shares,
                              .span = span,
                              .bin_ns = (span.end_ns - span.first_ns) / BINS + 1,
                              .rows = g_ptr_array_new_with_free_func(g_free),
                              .rows_by_tid = g_hash_table_new(NULL, NULL),
                              .labels = g_ptr_array_new_with_free_func(g_free),
                              .label_numbers = g_hash_table_new(g_str_hash, g_str_equal),
                              .latest = g_new(struct kept_slice, LATEST / shares),
                              .longest = g_array_new(false, false, sizeof(struct kept_slice))};
  return g_memdup2(&timeline, sizeof timeline);
}

static struct row *row_of(struct timeline *timeline, uint32_t tid) {
  struct row *row = g_hash_table_lookup(timeline->rows_by_tid, GUINT_TO_POINTER(tid));
  if (!row && timeline->rows->len < MAX(MAX_ROWS / timeline->shares, 32)) {
    row = g_new(struct row, 1);
    *row = (struct row){.tid = tid, .number = (uint16_t)timeline->rows->len};
    g_ptr_array_add(timeline->rows, row);
    g_hash_table_insert(timeline->rows_by_tid, GUINT_TO_POINTER(tid), row);
  }
  return row;
}

static uint16_t label_number(struct timeline *timeline, const char *label) {
  void *number = label ? g_hash_table_lookup(timeline->label_numbers, label) : NULL;
  if (label && !number && timeline->labels->len < MAX_LABELS / timeline->shares) {
    char *copy = g_strdup(label);
    g_ptr_array_add(timeline->labels, copy);
    g_hash_table_insert(timeline->label_numbers, copy,
                        number = GUINT_TO_POINTER(timeline->labels->len));
  }
  return (uint16_t)GPOINTER_TO_UINT(number);
}

static void add_busy_time(const struct timeline *timeline, struct row *row, uint64_t from_ns,
                          uint64_t to_ns) {
  for (uint64_t bin = from_ns / timeline->bin_ns; from_ns < to_ns && bin < BINS; bin++) {
    uint64_t until_ns = MIN(to_ns, (bin + 1) * timeline->bin_ns);
    row->busy_ns[bin] += until_ns - from_ns;
    from_ns = until_ns;
  }
}

static int compare_longest_first(const void *left, const void *right) {
  const struct kept_slice *a = left, *b = right;
  return (a->ns < b->ns) - (a->ns > b->ns);
}

static void keep_if_long(struct timeline *timeline, const struct kept_slice *slice) {
  unsigned room = LONGEST / timeline->shares;
  timeline->whole_from_ns = MAX(timeline->whole_from_ns, slice->start_ns + slice->ns);
  if (slice->ns < timeline->least_long_ns)
    return;
  g_array_append_val(timeline->longest, *slice);
  if (timeline->longest->len <= room)
    return;
  g_array_sort(timeline->longest, compare_longest_first);
  timeline->least_long_ns = g_array_index(timeline->longest, struct kept_slice, room / 2).ns + 1;
  g_array_set_size(timeline->longest, room / 2);
}

void timeline_add(void *view, const struct slice *slice) {
  struct timeline *timeline = view;
  struct row *row = row_of(timeline, slice->tid);
  if (!row) {
    timeline->without_row++;
    return;
  }
  uint64_t start_ns = slice->start_ns - timeline->span.first_ns;
  uint64_t ns = slice->end_ns - slice->start_ns;
  if (!slice->outer || !slice->outer->coroutine->is_selected)
    add_busy_time(timeline, row, start_ns, start_ns + ns);
  unsigned room = LATEST / timeline->shares;
  struct kept_slice *slot = &timeline->latest[timeline->count % room];
  if (timeline->count++ >= room)
    keep_if_long(timeline, slot);
  const struct row *from = slice->hop ? row_of(timeline, slice->hop_from_tid) : NULL;
  *slot = (struct kept_slice){.start_ns = start_ns,
                              .ns = ns,
                              .id = slice->coroutine->id,
                              .site = slice->site,
                              .end_site = slice->end_site,
                              .row = row->number,
                              .hop_row = from ? from->number + 1 : 0,
                              .label = label_number(timeline, slice->coroutine->label),
                              .depth = (uint16_t)MIN(slice->depth, UINT16_MAX)};
}

static int compare_earliest_first(const void *left, const void *right) {
  const struct kept_slice *a = left, *b = right;
  return a->start_ns != b->start_ns ? (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns)
                                    : a->depth - b->depth;
}

// From 1; 0 for none. The trace's own sites do not last until the places are written.
static uint32_t optional_place(struct places *places, const struct totals *totals,
                               const struct site *site) {
  const struct site_totals *row =
      site && site != site->entry ? totals_find_site(totals, site) : NULL;
  const struct function_totals *function = site && !row ? totals_find_function(totals, site) : NULL;
  return row || function ? place_number(places, row ? &row->site : &function->site) + 1 : 0;
}

static void write_slices(struct timeline *timeline, struct json_writer *json, struct places *places,
                         const struct totals *totals) {
  GArray *slices = g_array_append_vals(timeline->longest, timeline->latest,
                                       (unsigned)MIN(timeline->count, LATEST / timeline->shares));
  g_array_sort(slices, compare_earliest_first);
  json_begin_array(json, "slices");
  uint64_t last_ns = 0;
  for (unsigned i = 0; i < slices->len; i++) {
    const struct kept_slice *slice = &g_array_index(slices, struct kept_slice, i);
    // page/data.js reads them in this order.
    const uint64_t fields[] = {slice->start_ns - last_ns,
                               slice->ns,
                               slice->id,
                               optional_place(places, totals, slice->site),
                               optional_place(places, totals, slice->end_site),
                               slice->row,
                               slice->hop_row,
                               slice->label,
                               slice->depth};
    for (unsigned field = 0; field < G_N_ELEMENTS(fields); field++)
      json_uint(json, NULL, fields[field]);
    last_ns = slice->start_ns;
  }
  json_end_array(json);
}

static void write_rows(const struct timeline *timeline, struct json_writer *json) {
  json_begin_array(json, "rows");
  for (unsigned i = 0; i < timeline->rows->len; i++) {
    const struct row *row = timeline->rows->pdata[i];
    const char *name = trace_thread_name(timeline->input->trace, row->tid);
    json_begin_object(json, NULL);
    json_uint(json, "tid", row->tid);
    json_string(json, "name", text_safe(describe_thread(name, row->tid)));
    json_begin_array(json, "busyPercent");
    for (unsigned bin = 0; timeline->whole_from_ns && bin < BINS; bin++)
      json_uint(json, NULL, (row->busy_ns[bin] * 100 + timeline->bin_ns - 1) / timeline->bin_ns);
    json_end_array(json);
    json_end_object(json);
  }
  json_end_array(json);
}

void timeline_close(struct timeline *timeline, struct json_writer *json, struct places *places,
                    const struct totals *totals) {
  g_autofree char *process = describe_process(timeline->input->source);
  json_begin_object(json, NULL);
  json_string(json, "process", text_safe(process));
  json_uint(json, "pid", trace_header(timeline->input->trace)->pid);
  json_uint(json, "firstNs", timeline->span.first_ns);
  json_uint(json, "binNs", timeline->bin_ns);
  json_uint(json, "wholeFromNs", timeline->whole_from_ns);
  json_uint(json, "count", timeline->count + timeline->without_row);
  json_uint(json, "withoutRow", timeline->without_row);
  write_rows(timeline, json);
  write_slices(timeline, json, places, totals);
  json_begin_array(json, "labels");
  for (unsigned i = 0; i < timeline->labels->len; i++)
    json_string(json, NULL, text_safe(timeline->labels->pdata[i]));
  json_end_array(json);
  json_end_object(json);

  g_ptr_array_unref(timeline->rows);
  g_hash_table_unref(timeline->rows_by_tid);
  g_hash_table_unref(timeline->label_numbers);
  g_ptr_array_unref(timeline->labels);
  g_array_unref(timeline->longest);
  g_free(timeline->latest);
  g_free(timeline);
}
