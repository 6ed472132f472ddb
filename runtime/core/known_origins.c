#include "core/known_origins.h"

#include "base/shared.h"

void coinstr_find_origin(struct thread_state *thread, uint32_t entry, struct origin origin) {
  uint64_t key = coinstr_mix(coinstr_mix(coinstr_mix(0, origin.ramp), origin.caller), entry);
  uint32_t index = (uint32_t)coinstr_table_find(&thread->origins, key);
  // With native stacks, one call may stand for any number of origins.
  bool is_known = index || ((index = coinstr_record_origin(origin, entry)) &&
                            !coinstr_shared->options.creation_stack &&
                            coinstr_table_add(&thread->origins, key, index));
  thread->totals[entry]->origin = is_known ? origin : (struct origin){0};
  thread->totals[entry]->origin_index = index;
}
