#include "fibers/fiber_entries.h"

#include "abi/fiber_probes.h"
#include "support/descriptors.h"
#include "support/names.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STEPS = 6 };

// The outermost scope of a mangled name.
static const char *scope_of(LLVMValueRef function) {
  const char *name = ir_name(function);
  return ir_starts_with(name, "_Z") ? name + 1 + strspn(name + 1, "ZNKRO") : "";
}

bool is_boost_code(LLVMValueRef function) {
  return ir_starts_with(scope_of(function), "5boost") ||
         ir_starts_with(scope_of(function), "4asio");
}

bool is_users(LLVMValueRef function) {
  return !is_boost_code(function) && *scope_of(function) != 'S' &&
         !ir_starts_with(scope_of(function), "9__gnu_cxx") &&
         !ir_starts_with(ir_name(function), "_GLOBAL__");
}

// Constructors, destructors and virtual functions have unnamed addresses.
bool is_entry_candidate(LLVMValueRef function) {
  if (!is_users(function) || LLVMGetUnnamedAddress(function) != LLVMNoUnnamedAddr)
    return false;
  FOR_EACH_USE(use, function) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAInstruction(user) ? ir_callee(user) != function : !LLVMIsAFunction(user))
      return true;
  }
  return false;
}

static LLVMValueRef describe(const struct fiber_entries *entries, LLVMValueRef function,
                             LLVMValueRef located) {
  if (is_ignored(entries->ignore_list, function))
    return LLVMConstNull(entries->ir->pointer);
  struct site sites[COINSTR_FIBER_SITES] = {{COINSTR_SITE_ENTRY, located, NULL},
                                            {COINSTR_SITE_INITIAL, located, NULL},
                                            {COINSTR_SITE_FINAL, located, NULL}};
  return emit_descriptor(entries->ir, function, sites, COINSTR_FIBER_SITES, 0);
}

LLVMValueRef emit_entry_descriptor(const struct fiber_entries *entries, LLVMValueRef function) {
  return describe(entries, function, function);
}

// Two words for each coinstr_fiber_entry.
static LLVMValueRef emit_list(const struct ir *ir, LLVMValueRef *words, size_t count) {
  LLVMValueRef list = LLVMConstArray2(ir->pointer, words, count);
  LLVMValueRef global = LLVMAddGlobal(ir->module, LLVMTypeOf(list), "__coinstr_entries");
  LLVMSetInitializer(global, list);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetGlobalConstant(global, true);
  return global;
}

static LLVMValueRef list_all(const struct fiber_entries *entries) {
  const struct ir *ir = entries->ir;
  size_t count = 2;
  FOR_EACH_FUNCTION(function, ir->module)
  count += 2;
  LLVMValueRef *words = (LLVMValueRef *)coinstr_allocate(count, sizeof(LLVMValueRef));
  count = 0;
  FOR_EACH_FUNCTION(function, ir->module) {
    if (is_entry_candidate(function)) {
      words[count++] = function;
      words[count++] = emit_entry_descriptor(entries, function);
    }
  }
  words[count] = words[count + 1] = LLVMConstNull(ir->pointer);
  LLVMValueRef list = emit_list(ir, words, count + 2);
  free((void *)words);
  return list;
}

// Where `type` first is a whole template argument in `name`, or NULL.
static const char *find_type(const char *name, const char *type) {
  for (const char *at = name; *type && (at = strstr(at + 1, type));)
    if (strchr("< ", at[-1]) && strchr(",>& ", at[strlen(type)]))
      return at;
  return NULL;
}

// The call operator of the first lambda or class of the user's among a function's template
// arguments.
static LLVMValueRef find_call_operator(LLVMValueRef callee) {
  char *name = coinstr_demangle(ir_name(callee), COINSTR_NAME_QUALIFIED);
  const char *first = name + strlen(name);
  LLVMValueRef found = NULL;
  FOR_EACH_FUNCTION(function, LLVMGetGlobalParent(callee)) {
    const char *symbol = ir_name(function);
    if (!*name || !is_users(function) || !(strstr(symbol, "clE") || strstr(symbol, "clI")))
      continue;
    char *scope = coinstr_demangle(symbol, COINSTR_NAME_SCOPE);
    char *method = coinstr_demangle(symbol, COINSTR_NAME_QUALIFIED);
    const char *at = find_type(name, scope);
    if (at && at < first && ir_starts_with(method, scope) &&
        ir_starts_with(method + strlen(scope), "::operator()")) {
      first = at;
      found = function;
    }
    free(scope);
    free(method);
  }
  free(name);
  return found;
}

// NOLINTBEGIN(misc-no-recursion): `steps` bounds it.
static LLVMValueRef function_in(LLVMValueRef value, LLVMValueRef asker, unsigned steps);

// A function among a call's arguments, else one that their types name.
static LLVMValueRef function_given_to(LLVMValueRef call, unsigned first, unsigned steps) {
  LLVMValueRef found = NULL;
  bool is_made_here = first > 0; // As by std::bind, whose first argument is the function.
  if (!is_made_here && ir_callee(call))
    found = find_call_operator(ir_callee(call));
  for (unsigned i = first; !found && i < LLVMGetNumArgOperands(call); i++)
    found = function_in(LLVMGetOperand(call, i), call, steps);
  return found || !is_made_here ? found : find_call_operator(ir_callee(call));
}

// What the only store to a variable puts there, or the only call of the standard library that
// builds it, as for std::bind or std::function.
static LLVMValueRef function_in_variable(LLVMValueRef variable, LLVMValueRef asker,
                                         unsigned steps) {
  LLVMValueRef found = NULL;
  unsigned writes = 0;
  FOR_EACH_USE(use, variable) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == variable) {
      found = function_in(LLVMGetOperand(user, 0), user, steps);
      writes++;
    } else if (user != asker && ir_callee(user) && *scope_of(ir_callee(user)) == 'S' &&
               LLVMGetNumArgOperands(user) > 1 && LLVMGetOperand(user, 0) == variable) {
      found = function_given_to(user, 1, steps);
      writes++;
    }
  }
  return writes == 1 ? found : NULL;
}

static LLVMValueRef function_in(LLVMValueRef value, LLVMValueRef asker, unsigned steps) {
  if (LLVMIsAFunction(value))
    return value;
  if (steps == 0)
    return NULL;
  if (LLVMIsAAllocaInst(value))
    return function_in_variable(value, asker, steps - 1);
  // A pointer to a member function is a pair, whose first half is the address as an integer.
  bool is_passed_on = LLVMIsAConstantStruct(value) || LLVMIsAConstantExpr(value);
  return is_passed_on ? function_in(LLVMGetOperand(value, 0), asker, steps - 1) : NULL;
}
// NOLINTEND(misc-no-recursion)

static LLVMValueRef return_address(const struct ir *ir) {
  return ir_call(ir, "llvm.returnaddress", ir->pointer, (LLVMValueRef[]){ir_i32(ir, 0)}, 1);
}

void announce_entry(struct fiber_entries *entries, LLVMValueRef call, LLVMValueRef entry) {
  const struct ir *ir = entries->ir;
  LLVMValueRef none = LLVMConstNull(ir->pointer);
  LLVMValueRef list = NULL;
  if (entry && !LLVMIsAFunction(entry)) {
    list = entries->all = entries->all ? entries->all : list_all(entries);
  } else {
    LLVMValueRef function = entry ? entry : function_given_to(call, 0, MAX_STEPS);
    // Failing all else, it is named after the function and the line that create it.
    LLVMValueRef descriptor = function ? emit_entry_descriptor(entries, function)
                                       : describe(entries, ir_function_of(call), call);
    list = emit_list(ir, (LLVMValueRef[]){none, descriptor}, 2);
    entry = none;
  }
  ir_build_before(ir, call);
  IR_CALL_PROBE(ir, "may_create", NULL, list, entry, return_address(ir));
}
