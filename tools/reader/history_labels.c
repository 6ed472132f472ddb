#include "reader/history_labels.h"

#include "reader/records.h"

#include <string.h>

void labels_init(struct labels *labels) {
  *labels = (struct labels){g_string_chunk_new(4096), g_hash_table_new(NULL, NULL), false};
}

void labels_clear(struct labels *labels) {
  g_string_chunk_free(labels->texts);
  g_hash_table_unref(labels->by_id);
}

void labels_take_from_live_table(struct labels *labels, struct trace *trace) {
  if (trace_count(trace, COINSTR_POOL_LABELS) == 0)
    return;
  bool is_cut = trace_header(trace)->overwritten_events > 0;
  struct coinstr_coroutine_record coroutine;
  const char *label;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_COROUTINES); i++)
    if (trace_coroutine(trace, i, &coroutine) &&
        (is_cut || coroutine_is_inherited(trace, &coroutine)) &&
        (label = coroutine_label(trace, &coroutine)))
      labels_set(labels, coroutine.id, labels_keep(labels, label, strlen(label)));
}

const char *labels_keep(struct labels *labels, const char *text, size_t size) {
  g_autofree char *copy = g_strndup(text, size);
  g_autofree char *valid = g_utf8_make_valid(copy, -1);
  return *valid ? g_string_chunk_insert_const(labels->texts, valid) : NULL;
}

void labels_set(struct labels *labels, uint64_t id, const char *label) {
  if (label)
    g_hash_table_insert(labels->by_id, GSIZE_TO_POINTER(id), (char *)label);
  else
    g_hash_table_remove(labels->by_id, GSIZE_TO_POINTER(id));
  labels->in_use = g_hash_table_size(labels->by_id) > 0;
}
