// Readable names, from malloc, that begin with the qualified name.
#ifndef COINSTR_NAMES_H
#define COINSTR_NAMES_H

#include "support/llvm_extras.h"

char *readable_name(const char *symbol, enum coinstr_name_part part);

#endif
