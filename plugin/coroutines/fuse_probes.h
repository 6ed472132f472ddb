// Joins probes that stand in one block with nothing of note between them.
#ifndef COINSTR_FUSE_PROBES_H
#define COINSTR_FUSE_PROBES_H

#include "support/ir.h"

// Returns whether the function has any probe.
bool fuse_probes(const struct ir *ir, LLVMValueRef function);

#endif
