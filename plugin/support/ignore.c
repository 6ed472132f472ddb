#include "support/ignore.h"

#include "support/ir.h"
#include "support/names.h"

#include <stdlib.h>
#include <string.h>

// Clang lists annotations in a global array of {function, text, file, line, arguments}.
static bool is_annotated(LLVMValueRef function) {
  FOR_EACH_USE(use, function) {
    LLVMValueRef entry = LLVMIsAConstantStruct(LLVMGetUser(use));
    if (!entry || LLVMGetNumOperands(entry) < 2)
      continue;
    LLVMValueRef global = LLVMIsAGlobalVariable(LLVMGetOperand(entry, 1));
    LLVMValueRef text = global ? LLVMIsAConstantDataArray(LLVMGetInitializer(global)) : NULL;
    size_t size = 0;
    const char *bytes = text && LLVMIsConstantString(text) ? LLVMGetAsString(text, &size) : "";
    if (size == sizeof "coinstr_ignore" && memcmp(bytes, "coinstr_ignore", size) == 0)
      return true;
  }
  return false;
}

static bool has_and_free(const struct coinstr_ignore_list *list, const char *prefix, char *name) {
  bool found = name && coinstr_ignore_list_has(list, prefix, name);
  free(name);
  return found;
}

static bool is_listed(const struct coinstr_ignore_list *list, LLVMValueRef function) {
  const char *symbol = ir_name(function);
  size_t size = 0;
  return coinstr_ignore_list_has(list, "fun", symbol) ||
         has_and_free(list, "fun", readable_name(symbol, COINSTR_NAME_QUALIFIED)) ||
         has_and_free(list, "fun", readable_name(symbol, COINSTR_NAME_SIGNATURE)) ||
         has_and_free(list, "src", coinstr_source_path(function)) ||
         coinstr_ignore_list_has(list, "src",
                                 LLVMGetSourceFileName(LLVMGetGlobalParent(function), &size));
}

bool is_ignored(const struct coinstr_ignore_list *list, LLVMValueRef function) {
  return is_annotated(function) || (list && is_listed(list, function));
}
