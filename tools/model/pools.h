// Threads whose names differ only in their numbers, as "io-1" and "io-2", are one pool. Hops within
// a pool are its scheduler's routine, and would hide the rare one that leaves it.
#ifndef COINSTR_MODEL_POOLS_H
#define COINSTR_MODEL_POOLS_H

#include "model/totals.h"

// "io-*" for "io-12". Interned.
const char *pool_name(const char *thread_name);

bool route_leaves_pool(const struct route_totals *route);

// Of struct route_totals: those of `routes` that leave a pool, added up by site and pools, in the
// order of first appearance. Their names are the pools', and they have no IDs.
GPtrArray *routes_between_pools(const GPtrArray *routes);

#endif
