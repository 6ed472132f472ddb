// What each probe that has a time does to its coroutine. One probe may stand for several.
#ifndef COINSTR_PROBE_EFFECTS_H
#define COINSTR_PROBE_EFFECTS_H

#include "support/ir.h"

enum probe_effect {
  PROBE_CREATES = 1,
  PROBE_RESUMES = 2,
  PROBE_SUSPENDS = 4,
  PROBE_FINISHES = 8,
  PROBE_PARKS = 16,
  PROBE_DECLINES = 32,
  PROBE_DESTROYS = 64,
};

// 0 for any other instruction.
unsigned probe_effects(LLVMValueRef instruction);

#endif
