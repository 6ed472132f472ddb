#include <coinstr.h>

uint64_t id_from_c(void);

uint64_t id_from_c(void) {
  return coinstr_current_id();
}
