// Finds a fiber by its record's frame_address: a library's handle, or a stack. It takes no lock.
#ifndef COINSTR_FIBER_REGISTRY_H
#define COINSTR_FIBER_REGISTRY_H

#include "abi/trace_format.h"

#include <stdbool.h>

// Returns false if there is no memory.
bool coinstr_register_fiber(struct coinstr_coroutine_record *fiber);

struct coinstr_coroutine_record *coinstr_find_fiber(uint64_t key);

// Does nothing if it was never registered.
void coinstr_unregister_fiber(const struct coinstr_coroutine_record *fiber);

#endif
