// The binaries of a traced process, opened with libdw. One whose build ID is not the recorded one
// is not used, and nothing is fetched from the network.
#ifndef COINSTR_READER_BINARIES_H
#define COINSTR_READER_BINARIES_H

#include "reader/trace.h"

#include <elfutils/libdwfl.h>

struct binary {
  struct coinstr_module_record record;
  const char *path; // In any encoding.
  const char *name; // The same, interned and valid UTF-8.
  bool was_opened;
  Dwfl *session;
  Dwfl_Module *module; // NULL if the file is missing or has changed.
  GArray *units;       // For the caller.
};

struct binaries {
  struct trace *trace;
  GPtrArray *all;
  uint32_t records_read;
  bool has_read_process;
  GPtrArray *problems; // A sentence for each that was needed, but is missing or has changed.
};

// They are opened on first use. The trace must outlive the result.
struct binaries *binaries_new(struct trace *trace);
void binaries_free(struct binaries *binaries);

static inline bool binary_holds(const struct binary *binary, uint64_t address) {
  return binary->record.start_address <= address && address < binary->record.end_address;
}

// The binary that holds an address, opened if that is possible. NULL if none does.
struct binary *binary_at(struct binaries *binaries, uint64_t address);
// The same, but it neither opens it nor looks for new ones.
struct binary *binary_known_at(const struct binaries *binaries, uint64_t address);
void binaries_add_from_process(struct binaries *binaries);

// The symbol that covers an address, as it is in the file, or NULL. `binary` may be NULL.
const char *binary_symbol(const struct binary *binary, uint64_t address);

#endif
