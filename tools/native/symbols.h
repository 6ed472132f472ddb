// Names addresses of a traced process, from its binaries on this machine. One whose build ID is
// not the recorded one is not used, and nothing is fetched from the network.
#ifndef COINSTR_NATIVE_SYMBOLS_H
#define COINSTR_NATIVE_SYMBOLS_H

#include "reader/records.h"

// Its strings are interned, valid UTF-8 and "" where unknown. They may hold control characters.
struct native_frame {
  const char *function; // Demangled.
  const char *file;
  const char *module; // The binary's path.
  uint64_t offset;    // The address as that binary has it.
  uint32_t line;
  bool is_inlined; // Into the next frame.
};

struct symbols;

// Binaries are opened on first use. The trace must outlive the result.
struct symbols *symbols_new(struct trace *trace);
void symbols_free(struct symbols *symbols);
typedef struct symbols Symbols; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

static inline GArray *native_frames_new(void) {
  return g_array_new(false, false, sizeof(struct native_frame));
}

// Appends at least one frame: those inlined at the address, innermost first, and then the function
// around them. For a return address, pass one less.
void symbols_append(struct symbols *symbols, uint64_t address, GArray *frames);

// The same for each of an array of uint64_t, as a new array.
GArray *symbols_of_addresses(struct symbols *symbols, const GArray *addresses);

// The call that created a coroutine and then its callers, as far as they were recorded. It may be
// empty, and lasts as long as `symbols`.
const GArray *symbols_of_creation(struct symbols *symbols, uint32_t origin,
                                  const struct site *function);

bool native_is_user_code(const struct native_frame *frame);

// The first frame in the user's own code, or else the first. NULL if there are none.
const struct native_frame *native_user_frame(const GArray *frames);

// A sentence for each binary that was needed so far, but is missing or has changed.
const GPtrArray *symbols_problems(const struct symbols *symbols);

#endif
