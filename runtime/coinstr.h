// coinstr's optional API, for C and C++. Tracing needs none of it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef COINSTR_H
#define COINSTR_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Leaves a function out of the trace.
#define COINSTR_IGNORE __attribute__((annotate("coinstr_ignore")))

// The ID of the coroutine that is running on this thread, or 0 if there is none.
uint64_t coinstr_current_id(void);

// Labels the running coroutine, and those that it creates from now on. The text is copied, up to
// 119 bytes. NULL or "" removes the label. Outside a coroutine this does nothing.
void coinstr_set_label(const char *label);

#ifdef __cplusplus
}
#endif

#endif
