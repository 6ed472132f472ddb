#include "storage/origins.h"

#include "process/process.h"
#include "storage/modules.h"
#include "storage/pools.h"

#include <execinfo.h>

enum { OWN_FRAMES = 8 }; // At least as many as lie above the ramp's caller.

// Appends the frames beyond the caller, and returns the new count.
static COLD uint32_t add_native_frames(uint64_t *addresses, uint32_t count) {
  void *frames[OWN_FRAMES + MAX_CREATION_STACK];
  uint32_t wanted = (uint32_t)coinstr_process.options.creation_stack;
  int found = backtrace(frames, (int)(OWN_FRAMES + wanted));
  int at = 0;
  while (at < found && (uint64_t)frames[at] != addresses[count - 1])
    at++;
  for (at++; at < found && wanted > 0; wanted--)
    addresses[count++] = (uint64_t)frames[at++];
  return count;
}

static uint32_t intern_addresses(const uint64_t *addresses, uint32_t count, uint32_t entry) {
  uint64_t key = coinstr_mix(coinstr_hash_bytes(addresses, count * sizeof *addresses), entry);
  coinstr_lock_process();
  uint32_t index = (uint32_t)coinstr_table_find(&coinstr_process.origins, key);
  struct records taken = {0};
  if (!index && (taken = coinstr_take_records(COINSTR_POOL_ORIGINS, count + 1)).first) {
    uint64_t *words = taken.first;
    for (uint32_t i = 0; i < count; i++) {
      coinstr_record_module(addresses[i]);
      PUBLISH(words[i + 1], addresses[i]);
    }
    PUBLISH(words[0], count);
    coinstr_table_add(&coinstr_process.origins, key, index = taken.index);
  }
  coinstr_unlock_process();
  return index;
}

uint32_t coinstr_record_origin(struct lane *lane, struct origin origin, uint32_t entry) {
  uint32_t index = coinstr_known_origin(lane, origin, entry);
  if (index)
    return index;
  uint64_t addresses[2 + MAX_CREATION_STACK];
  addresses[0] = origin.ramp;
  addresses[1] = origin.caller;
  bool has_stack = coinstr_process.options.creation_stack > 0;
  index = intern_addresses(addresses, has_stack ? add_native_frames(addresses, 2) : 2, entry);
  if (!index)
    coinstr_count_loss(COINSTR_LOST_ORIGINS, 1);
  else if (!has_stack)
    coinstr_table_add(&lane->origins, coinstr_origin_key(origin, entry), index);
  return index;
}
