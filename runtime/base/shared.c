#include "base/shared.h"

// Stands in until this copy of the runtime has joined the process, and for good if it is untraced.
static struct shared placeholder;

struct shared *coinstr_shared = &placeholder;
bool coinstr_is_disabled;
