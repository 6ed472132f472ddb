// Where in the program each coroutine was created.
#ifndef COINSTR_ORIGINS_H
#define COINSTR_ORIGINS_H

#include "probes/lane.h"

struct origin {
  uint64_t ramp;
  uint64_t caller;
};

// The entry site tells apart libraries that were loaded at one address in turn.
HOT uint64_t coinstr_origin_key(struct origin origin, uint32_t entry) {
  return (origin.ramp ^ (origin.caller << 32 | origin.caller >> 32)) + ((uint64_t)entry << 44);
}

// Returns 0 unless this lane has seen the origin before.
HOT uint32_t coinstr_known_origin(const struct lane *lane, struct origin origin, uint32_t entry) {
  return (uint32_t)coinstr_table_find(&lane->origins, coinstr_origin_key(origin, entry));
}

// Returns 0 if there is no room.
uint32_t coinstr_record_origin(struct lane *lane, struct origin origin, uint32_t entry);

#endif
