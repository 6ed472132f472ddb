// One run of a command: the options that its processes get, and the traces that they write.
#ifndef COINSTR_WATCH_RUN_H
#define COINSTR_WATCH_RUN_H

#include <glib.h>
#include <stdbool.h>

struct run;

// Sets COINSTR_OPTIONS for the command, keeping what the user put there. `output` may be NULL.
struct run *run_prepare(const char *output, GError **error);
void run_free(struct run *run);
typedef struct run Run; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

void run_find_traces(struct run *run);

// The paths of those found so far, in the order in which their processes made them.
const GPtrArray *run_traces(const struct run *run);

// One of those paths as the user would write it.
const char *run_show_path(const struct run *run, const char *path);

#endif
