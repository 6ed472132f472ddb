// The runtime's only output.
#ifndef COINSTR_WARN_H
#define COINSTR_WARN_H

#include <stddef.h>

// Writes "coinstr: " and the strings as one line on standard error.
#define WARN(...) coinstr_warn((const char *const[]){__VA_ARGS__, NULL})
void coinstr_warn(const char *const *strings);

#endif
