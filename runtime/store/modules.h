// The program's loaded files, by which a reader turns addresses into names.
#ifndef COINSTR_MODULES_H
#define COINSTR_MODULES_H

#include "base/text.h"

// Makes sure that the trace has the file around an address. Needs the lock.
void coinstr_record_module(uint64_t address);

// Appends the name of the file around an address, and the offset in it that addr2line wants.
void coinstr_append_location(struct text *text, uint64_t address);

bool coinstr_is_code(uint64_t address);

#endif
