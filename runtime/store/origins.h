// Where in the program each coroutine was created.
#ifndef COINSTR_ORIGINS_H
#define COINSTR_ORIGINS_H

#include "base/compiler.h"

// Two return addresses: see `origin` in coinstr_coroutine_record.
struct origin {
  uint64_t ramp;
  uint64_t caller;
};

// Adds the native stack if the option asks for it. `entry` is the coroutine's function, which tells
// apart libraries that were loaded at one address in turn. Returns 0 if there is no room.
uint32_t coinstr_record_origin(struct origin origin, uint32_t entry);

// An origin of just these addresses. Any `salt` keeps it apart from equal ones.
uint32_t coinstr_intern_addresses(const uint64_t *addresses, uint32_t count, uint64_t salt);

#endif
