// What the pass can learn of an awaiter with no knowledge of its library.
#ifndef COINSTR_AWAITER_H
#define COINSTR_AWAITER_H

#include "coroutines/shape.h"

enum { AWAITER_POINTERS = 2 };

// From malloc, or NULL.
char *awaiter_type(const struct suspension *suspension);

// Builds loads of its first pointers, as integers, padded with zeros. One of them may be the frame
// of the coroutine that it awaits.
void load_awaiter_pointers(const struct ir *ir, const struct suspension *suspension,
                           LLVMValueRef pointers[AWAITER_POINTERS]);

#endif
