// Tells the runtime, when a program or library is loaded, of all its guards and coroutines.
#ifndef COINSTR_GUARDS_LOADER_H
#define COINSTR_GUARDS_LOADER_H

#include "support/ir.h"

void emit_guard_loader(const struct ir *ir);

#endif
