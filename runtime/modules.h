// The program's loaded files, by which a reader turns addresses into names.
#ifndef COINSTR_MODULES_H
#define COINSTR_MODULES_H

#include <stdbool.h>
#include <stdint.h>

// These take the loader's lock, so the caller must not hold the process lock.
void coinstr_record_modules(void);
bool coinstr_is_code(uint64_t address);

#endif
