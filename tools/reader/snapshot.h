// Copies a trace, usually of a running process, into a file that no longer changes.
#ifndef COINSTR_READER_SNAPSHOT_H
#define COINSTR_READER_SNAPSHOT_H

#include "reader/trace.h"

#include <stdio.h>

// Errors stay in the stream.
void snapshot_write(struct trace *trace, FILE *out);

#endif
