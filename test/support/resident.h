// The memory of this process that is in RAM, mapped files included.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static inline long resident_bytes(void) {
  char text[128];
  FILE *statm = fopen("/proc/self/statm", "r");
  if (!statm || !fgets(text, sizeof text, statm))
    abort();
  fclose(statm);
  char *second_field = NULL;
  strtol(text, &second_field, 10);
  return strtol(second_field, NULL, 10) * sysconf(_SC_PAGESIZE);
}
