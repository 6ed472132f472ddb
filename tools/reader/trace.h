// Opens a trace and gives checked access to its records.
//
// A trace is untrusted, and may change or shrink at any moment. What `trace_record` points at is
// always readable and aligned, but no more: copy a field before checking it, and pass every index
// or address found in it back through this interface. Nothing here is thread-safe.
#ifndef COINSTR_READER_TRACE_H
#define COINSTR_READER_TRACE_H

#include "abi/trace_format.h"

#include <glib.h>
#include <stdbool.h>

struct trace;

enum trace_status {
  TRACE_RUNNING,
  TRACE_EXITED,   // Normally.
  TRACE_DIED,     // By a signal, _exit or exec; the header's end_signal may say more.
  TRACE_SNAPSHOT, // A copy of a process that was running.
};

// `source` is a file or the ID of a process. A file of that name wins.
struct trace *trace_open(const char *source, GError **error);
struct trace *trace_open_file(const char *path, GError **error);
struct trace *trace_open_process(int pid, GError **error);
void trace_close(struct trace *trace);
typedef struct trace Trace; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_close)

// Opens each of the NULL-terminated `sources` in turn, and stops at the first failure.
typedef bool trace_visitor(struct trace *trace, void *data, GError **error);
bool trace_for_each(char **sources, trace_visitor *visit, void *data, GError **error);

// Catches up with a running process: its header, status, time and new records. Sites and strings
// stay valid; pointers to records do not.
void trace_refresh(struct trace *trace);

// A private copy, from the last refresh. Its `host` and `program` are valid UTF-8.
const struct coinstr_trace_header *trace_header(const struct trace *trace);
// The file's path, or "process N".
const char *trace_name(const struct trace *trace);
enum trace_status trace_status(const struct trace *trace);
// The ID under which /proc shows the process here. 0 unless it is known to be running.
int trace_live_pid(const struct trace *trace);
// Whether both are traces or snapshots of one process.
bool trace_same_process(const struct trace *a, const struct trace *b);

// The trace's clock at the last refresh; after the end, the latest time that is known.
uint64_t trace_now(struct trace *trace);
// How long before trace_now that was; 0 if it was later.
uint64_t trace_age(struct trace *trace, uint64_t time_ns);

// The highest index in use at the last refresh. Records may be all zeros.
uint32_t trace_count(const struct trace *trace, enum coinstr_pool pool);
// NULL for 0 and for any index past the pool. It may be a copy, which lasts until the next call for
// that pool.
const void *trace_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index);
// The index of the record at an address of the traced process, or 0.
uint32_t trace_index_at(const struct trace *trace, enum coinstr_pool pool, uint64_t address);
// Copies a record whose first 32 bits publish it: a module, guard, thread, hop, hit or finding.
// False if it is missing or not yet published.
bool trace_copy(const struct trace *trace, enum coinstr_pool pool, uint32_t index, void *copy);

// A private copy that lasts as long as the trace, in any encoding. "" if there is none.
const char *trace_string(struct trace *trace, uint32_t index);
// The same as valid UTF-8, for names. It may hold control characters: see text_safe.
const char *trace_text(struct trace *trace, uint32_t index);

// The JSON that a watcher appended, unparsed, or NULL. Free it with g_free.
char *trace_watcher_data(const struct trace *trace);

#endif
