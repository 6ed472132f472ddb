// Runs a command as if nothing stood between it and its caller: signals go in, the status comes
// out.
#ifndef COINSTR_WATCH_CHILD_H
#define COINSTR_WATCH_CHILD_H

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct child {
  pid_t pid;
  int status; // As from waitpid, once it has ended.
  sigset_t relayed;
};

bool child_start(struct child *child, char **command, GError **error);

// Passes signals on for up to `ns`. Returns whether the child has ended.
bool child_wait(struct child *child, uint64_t ns);

// Gives the child's exit status, or dies of the signal that it died of.
int child_imitate_end(const struct child *child);

#endif
