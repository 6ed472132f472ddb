// Decides which functions the user has left out.
#ifndef COINSTR_IGNORE_H
#define COINSTR_IGNORE_H

#include "support/ignore_list.h"

// By COINSTR_IGNORE, or by `list`, which may be NULL.
bool is_ignored(const struct coinstr_ignore_list *list, LLVMValueRef function);

#endif
