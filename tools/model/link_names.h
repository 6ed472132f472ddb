// The names that functions have in a linked program, where ThinLTO may have added ".llvm.HASH".
#ifndef COINSTR_MODEL_LINK_NAMES_H
#define COINSTR_MODEL_LINK_NAMES_H

#include <glib.h>

// From a function's name as the compiler gave it, to a GPtrArray of its names in the ELF file.
GHashTable *read_link_names(const char *path, GError **error);

#endif
