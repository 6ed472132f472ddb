#include "support/probe_effects.h"

#include <string.h>

static const struct {
  const char *name;
  unsigned effects;
} probes[] = {
    {"create", PROBE_CREATES},
    {"resume", PROBE_RESUMES},
    {"suspend", PROBE_SUSPENDS},
    {"finish", PROBE_FINISHES},
    {"parked", PROBE_PARKS},
    {"decline", PROBE_DECLINES},
    {"destroy", PROBE_DESTROYS},
    {"suspend_parked", PROBE_SUSPENDS | PROBE_PARKS},
    {"yield", PROBE_SUSPENDS | PROBE_PARKS},
    {"finish_parked", PROBE_FINISHES | PROBE_PARKS},
    {"create_suspend", PROBE_CREATES | PROBE_SUSPENDS | PROBE_PARKS},
    {"resume_suspend", PROBE_RESUMES | PROBE_SUSPENDS | PROBE_PARKS},
    {"resume_yield", PROBE_RESUMES | PROBE_SUSPENDS | PROBE_PARKS},
    {"resume_finish", PROBE_RESUMES | PROBE_FINISHES | PROBE_PARKS},
};

unsigned probe_effects(LLVMValueRef instruction) {
  const char *name = ir_probe_name(instruction);
  for (size_t i = 0; *name && i < COUNT_OF(probes); i++)
    if (strcmp(name, probes[i].name) == 0)
      return probes[i].effects;
  return 0;
}
