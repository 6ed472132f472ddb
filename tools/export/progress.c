#include "export/progress.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { FIRST_DELAY_US = 300000, INTERVAL_US = 100000 };

static struct {
  unsigned part;
  unsigned parts;
  int64_t next_us; // 0 without a terminal.
  int columns;     // Of what was last shown.
} progress;

void progress_begin_part(unsigned part, unsigned parts) {
  if (part == 0 && isatty(STDERR_FILENO))
    progress.next_us = g_get_monotonic_time() + FIRST_DELAY_US;
  progress.part = part;
  progress.parts = parts;
  progress_update(0);
}

void progress_update(double fraction) {
  if (!progress.next_us || g_get_monotonic_time() < progress.next_us)
    return;
  progress.next_us = g_get_monotonic_time() + INTERVAL_US;
  progress.columns = fprintf(stderr, "\rcoinstr: exporting, %3.0f%%",
                             100 * (progress.part + fraction) / progress.parts);
}

void progress_end(void) {
  if (progress.columns > 0)
    fprintf(stderr, "\r%*s\r", progress.columns, "");
  progress.next_us = progress.columns = 0;
}
