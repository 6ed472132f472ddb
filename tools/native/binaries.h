// The binaries of a traced process, opened with libdw. Only this folder includes it.
#ifndef COINSTR_NATIVE_BINARIES_H
#define COINSTR_NATIVE_BINARIES_H

#include "native/symbols.h"

#include <elfutils/libdwfl.h>

struct binary {
  struct coinstr_module_record record;
  const char *path; // In any encoding.
  const char *name; // The same, interned and valid UTF-8.
  bool was_opened;
  Dwfl *session;
  Dwfl_Module *module; // NULL if the file is missing or has changed.
  GArray *units;       // For symbols.c.
};

struct symbols {
  struct trace *trace;
  GPtrArray *binaries;
  uint32_t records_read;
  bool has_read_process;
  GHashTable *by_address; // Arrays of frames, as is the next.
  GHashTable *by_origin;
  GPtrArray *problems;
};

static inline bool binary_holds(const struct binary *binary, uint64_t address) {
  return binary->record.start_address <= address && address < binary->record.end_address;
}

// The binary that holds an address, opened if that is possible. NULL if none does.
struct binary *binary_at(struct symbols *symbols, uint64_t address);
// The same, but it neither opens it nor looks for new ones.
struct binary *binary_known_at(const struct symbols *symbols, uint64_t address);
void binaries_add_from_process(struct symbols *symbols);
void binary_free(void *data);

#endif
