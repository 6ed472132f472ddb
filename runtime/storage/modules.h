// The program's loaded files, by which a reader turns addresses into names.
#ifndef COINSTR_MODULES_H
#define COINSTR_MODULES_H

#include <stdbool.h>
#include <stdint.h>

// Makes sure that the trace has the file around an address. Needs the process lock.
void coinstr_record_module(uint64_t address);

bool coinstr_is_code(uint64_t address);

#endif
