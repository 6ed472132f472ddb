// Follows labels through a history, which states one only where it is set.
#ifndef COINSTR_READER_HISTORY_LABELS_H
#define COINSTR_READER_HISTORY_LABELS_H

#include "reader/trace.h"

struct labels {
  GStringChunk *texts;
  GHashTable *by_id;
  bool in_use; // Most histories have none, and pay only for this test.
};

void labels_init(struct labels *labels);
void labels_clear(struct labels *labels);

// Starts from the present labels of live coroutines that may be older than the history.
void labels_take_from_live_table(struct labels *labels, struct trace *trace);

// Valid UTF-8 that lasts as long as `labels`; NULL for empty text.
const char *labels_keep(struct labels *labels, const char *text, size_t size);

// NULL removes the label.
void labels_set(struct labels *labels, uint64_t id, const char *label);

static inline const char *labels_get(const struct labels *labels, uint64_t id) {
  return labels->in_use ? g_hash_table_lookup(labels->by_id, GSIZE_TO_POINTER(id)) : NULL;
}

#endif
