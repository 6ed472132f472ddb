// The start and the end of tracing.
#ifndef COINSTR_PROCESS_H
#define COINSTR_PROCESS_H

#include <stdbool.h>

// Creates the trace if need be, and returns whether there is one.
bool coinstr_start_tracing(void);

#endif
