// Adds up hits by coroutine, function and line. Only the model's own files include it.
#ifndef COINSTR_MODEL_COVERAGE_USES_H
#define COINSTR_MODEL_COVERAGE_USES_H

#include "model/coverage_source.h"

// Fills in `guards`, `coroutines` and `guard_tally`, and the counts of all functions and lines.
void count_uses(struct coverage *coverage, const char *coroutine);

#endif
