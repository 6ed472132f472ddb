// Presents the records of a trace in format 1 as those of the present format. Each is converted as
// it is read, so this also serves for a process that is still running on its old runtime.
#ifndef COINSTR_READER_FORMAT_1_H
#define COINSTR_READER_FORMAT_1_H

#include "reader/internal.h"

// The least size of a pool's records in the file, or 0 if format 1 has no such pool.
size_t format_1_record_size(enum coinstr_pool pool);

// Once the chunks are loaded.
struct format_1 *format_1_new(struct trace *trace);
void format_1_free(struct format_1 *converter);

// As trace_record.
const void *format_1_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index);

#endif
