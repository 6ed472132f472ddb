// An output file that appears whole or not at all: after a failure, or a signal that ends the
// command, the old file is as it was.
#ifndef COINSTR_SUPPORT_OUTPUT_H
#define COINSTR_SUPPORT_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct output;

// "-" is standard output; a device or a pipe is written in place. A new file gets `mode` less the
// umask. A trace is never replaced, unless it is a snapshot.
struct output *output_open(const char *path, int mode, GError **error);

// Writes need no checks: output_commit reports any that failed.
FILE *output_stream(const struct output *output);
bool output_commit(struct output *output, GError **error);

// Discards what was not committed.
void output_free(struct output *output);
typedef struct output Output; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Output, output_free)

#endif
