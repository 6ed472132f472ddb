// What the files of the reader share. Nothing outside this folder includes it.
#ifndef COINSTR_READER_INTERNAL_H
#define COINSTR_READER_INTERNAL_H

#include "reader/mapping.h"
#include "reader/records.h"

#include <sys/types.h>

// Loads a field that publishes others, so that they are read after it.
#define ACQUIRE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

// A chunk whose header has been checked.
struct chunk {
  const uint8_t *records;
  uint64_t address;   // Of the first record, in the traced process.
  uint64_t end_index; // One past the last record that the chunk has room for.
  uint32_t first_index;
  uint32_t record_size;
  uint32_t count;    // In use at the last refresh.
  uint32_t readable; // At least `count`: a running process hands out more.
  bool is_copy;      // Of another process's memory.
};

struct pool {
  GArray *chunks;     // By index.
  GArray *by_address; // The same chunks.
  uint32_t count;
};

// What reading changes, even through a const trace.
struct trace_cache {
  GStringChunk *texts;
  GHashTable *strings; // By index.
  GPtrArray *sites;    // By index.
  GHashTable *thread_names;
  struct binaries *binaries; // NULL until a site needs a symbol.
  size_t string_bytes;
  unsigned touched_blocks;
  uint32_t released_at; // A coroutine's index.
  gint64 patience_us;   // How much longer to wait for writers that are halfway through a record.
  bool damaged;
};

struct trace {
  char *name;
  int fd; // -1 once the trace cannot change, or if it is in memory only.
  ino_t inode;
  int pid;
  uint64_t address; // Of the header in that process, for a trace with no file.
  struct mapping mapping;
  struct coinstr_trace_header header;
  enum trace_status status;
  uint64_t now_ns;
  bool out_of_reach;
  struct pool pools[COINSTR_POOL_COUNT];
  size_t block_bytes;        // The most that a record of the history can hold, with its head.
  struct format_1 *format_1; // NULL unless the trace is in that format.
  struct trace_cache *cache;
};

// Takes over `fd`. With -1 for it, the trace is read from the memory of `pid` at `address`.
struct trace *trace_new(const char *name, int fd, int pid, uint64_t address, GError **error);

void chunks_load(struct trace *trace);
void chunks_clear(struct trace *trace);
const struct chunk *chunk_of(const struct trace *trace, enum coinstr_pool pool, uint32_t index);
// As it lies in the trace, whatever the format. NULL as for trace_record.
const void *stored_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index);
// In the traced process, for a record that exists.
uint64_t address_of_record(const struct trace *trace, enum coinstr_pool pool, uint32_t index);
size_t pool_record_size(enum coinstr_pool pool);

// Valid UTF-8 that lasts as long as the trace. The text ends at a NUL or after `size` bytes.
const char *trace_keep_text(const struct trace *trace, const char *text, size_t size);

bool process_maps_file(int pid, uint64_t address, ino_t inode);
bool process_read(int pid, uint64_t address, void *copy, size_t size);
// Copies records out of a process, minding their pool's protocol. NULL on failure. Use g_free.
void *process_copy_records(int pid, enum coinstr_pool pool, const struct chunk *chunk);

#endif
