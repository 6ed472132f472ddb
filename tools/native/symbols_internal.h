// What the files of this folder share.
#ifndef COINSTR_NATIVE_SYMBOLS_INTERNAL_H
#define COINSTR_NATIVE_SYMBOLS_INTERNAL_H

#include "native/symbols.h"
#include "reader/binaries.h"

struct symbols {
  struct trace *trace;
  struct binaries *binaries;
  GHashTable *by_address; // Arrays of frames, as is the next.
  GHashTable *by_origin;
};

#endif
