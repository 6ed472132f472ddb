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

// For a scheduler or interpreter whose coroutines coinstr cannot find by itself. Any `file` may be
// NULL, and strings are copied.
struct coinstr_fiber;

// Makes a suspended fiber. Fibers with the same name, file and line count as one function. The
// result is NULL if it is not traced, which the calls below accept.
struct coinstr_fiber *coinstr_fiber_create(const char *name, const char *file, uint32_t line);

// Just before a suspended fiber runs on this thread. It nests in whatever was running.
void coinstr_fiber_enter(struct coinstr_fiber *fiber);

// When it has yielded at that line: on the same thread, and before another can enter it.
void coinstr_fiber_leave(struct coinstr_fiber *fiber, const char *file, uint32_t line);

// Frees the fiber. In place of coinstr_fiber_leave, this finishes it; otherwise it is cancelled.
void coinstr_fiber_end(struct coinstr_fiber *fiber);

#ifdef __cplusplus
}
#endif

#endif
