// The early pass: visits each function that the user has not left out.
#include "coroutines.h"
#include "fibers.h"
#include "handle_calls.h"
#include "ignore.h"
#include "locks.h"
#include "long_jumps.h"
#include "pass.h"
#include "shape.h"

bool coinstr_instrument(LLVMModuleRef module) {
  struct ir ir = ir_open(module);
  struct coinstr_ignore_list *ignore_list = coinstr_ignore_list_load(ir.context);
  bool changed = instrument_fibers(&ir, ignore_list);
  FOR_EACH_FUNCTION(function, module) {
    if (LLVMIsDeclaration(function) || is_ignored(ignore_list, function))
      continue;
    if (is_coroutine(function))
      changed |= instrument_coroutine(&ir, function);
    changed |= instrument_handle_calls(&ir, function);
    changed |= instrument_locks(&ir, function);
    changed |= instrument_long_jumps(&ir, function);
  }
  coinstr_ignore_list_free(ignore_list);
  ir_close(&ir);
  return changed;
}
