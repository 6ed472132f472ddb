// Chooses the trace's file, so that nothing of value is ever replaced.
#ifndef COINSTR_OUTPUT_NAME_H
#define COINSTR_OUTPUT_NAME_H

#include <limits.h>

// Creates an empty file, private to its owner, and sets `path`. Returns its descriptor, or
// -1 with errno set.
long coinstr_create_output(char path[PATH_MAX]);

#endif
