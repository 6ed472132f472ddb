// The three primitives of Boost.Context, for a process that is left without them. A linker drops
// Boost's once it has seen our wrappers: from an archive that comes later, or under --as-needed.
#ifndef COINSTR_SPARE_CONTEXT_H
#define COINSTR_SPARE_CONTEXT_H

#include "abi/fiber_probes.h"

coinstr_make_fcontext coinstr_spare_make;
coinstr_jump_fcontext coinstr_spare_jump;
coinstr_ontop_fcontext coinstr_spare_on_top;

#endif
