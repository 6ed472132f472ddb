// Names an entry function that the plugin did not see given to its fiber.
#ifndef COINSTR_FIBER_NAMES_H
#define COINSTR_FIBER_NAMES_H

#include "base/text.h"

// Appends its symbol, or in a stripped file, that file's name and the offset that addr2line wants.
void coinstr_append_function_name(struct text *name, void *function);

#endif
