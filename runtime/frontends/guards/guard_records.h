// Copies the descriptions of guards into the trace, so that it can be read without the program.
#ifndef COINSTR_GUARD_RECORDS_H
#define COINSTR_GUARD_RECORDS_H

#include "abi/guard_probes.h"

// Sets the descriptor's first_guard, unless there is no room. It needs the lock.
void coinstr_register_code(struct coinstr_code_descriptor *code);

// Notes a hit for `coinstr order`, in a registered function.
void coinstr_note_use(const struct coinstr_code_descriptor *code, uint32_t spot);

#endif
