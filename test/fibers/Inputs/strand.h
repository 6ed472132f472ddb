// A small fiber library with a resume call on a handle.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct strand;

int strand_new(struct strand **made, void *stack, size_t bytes, void (*entry)(int), int argument);
bool strand_run(struct strand *strand); // False once it has ended.
void strand_pause(void);
void strand_quit(void);
void strand_rewind(struct strand *strand);
void strand_free(struct strand *strand);

#ifdef __cplusplus
}
#endif
