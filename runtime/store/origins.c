#include "store/origins.h"

#include "abi/trace_clock.h"
#include "base/shared.h"
#include "base/table.h"
#include "store/modules.h"
#include "store/pools.h"

#include <errno.h>
#include <execinfo.h>

enum { OWN_FRAMES = 8 }; // At least as many as lie above the ramp's caller.

// Appends the frames beyond the caller, and returns the new count.
static NOINLINE uint32_t add_native_frames(uint64_t *addresses, uint32_t count) {
  void *frames[OWN_FRAMES + MAX_CREATION_STACK];
  uint32_t wanted = (uint32_t)coinstr_shared->options.creation_stack;
  int saved_errno = errno;
  uint64_t start_ns = coinstr_system_ns(CLOCK_MONOTONIC); // The first call loads a library.
  int found = backtrace(frames, (int)(OWN_FRAMES + wanted));
  coinstr_overhead_ns += coinstr_system_ns(CLOCK_MONOTONIC) - start_ns;
  errno = saved_errno;
  int at = 0;
  while (at < found && (uint64_t)frames[at] != addresses[count - 1])
    at++;
  for (at++; at < found && wanted > 0; wanted--)
    addresses[count++] = (uint64_t)frames[at++];
  return count;
}

uint32_t coinstr_intern_addresses(const uint64_t *addresses, uint32_t count, uint64_t salt) {
  struct table *known = STATE_IN(coinstr_shared->origins, struct table);
  uint64_t key = coinstr_mix(coinstr_hash_bytes(addresses, count * sizeof *addresses), salt);
  coinstr_lock();
  uint32_t index = (uint32_t)coinstr_table_find(known, key);
  struct records taken = {0};
  if (!index && (taken = coinstr_take_records(COINSTR_POOL_ORIGINS, count + 1)).first) {
    uint64_t *words = taken.first;
    for (uint32_t i = 0; i < count; i++) {
      coinstr_record_module(addresses[i]);
      PUBLISH(words[i + 1], addresses[i]);
    }
    PUBLISH(words[0], count);
    coinstr_table_add(known, key, index = taken.index);
  }
  coinstr_unlock();
  return index;
}

uint32_t coinstr_record_origin(struct origin origin, uint32_t entry) {
  uint64_t addresses[2 + MAX_CREATION_STACK];
  addresses[0] = origin.ramp;
  addresses[1] = origin.caller;
  uint32_t count = coinstr_shared->options.creation_stack ? add_native_frames(addresses, 2) : 2;
  uint32_t index = coinstr_intern_addresses(addresses, count, entry);
  if (!index)
    coinstr_count_loss(COINSTR_LOST_ORIGINS, 1);
  return index;
}
