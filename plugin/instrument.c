// The early pass: visits each function that the user has not left out.
#include "coroutines/coroutines.h"
#include "coroutines/handle_calls.h"
#include "coroutines/locks.h"
#include "coroutines/long_jumps.h"
#include "coroutines/shape.h"
#include "fibers/fibers.h"
#include "pass.h"
#include "support/ignore.h"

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
