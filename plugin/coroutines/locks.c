// Every module gets these probes, with or without coroutines: a coroutine may lock through a helper
// in another file, and the linker may keep any module's copy of std::mutex::lock.
#include "coroutines/locks.h"

#include "abi/lock_probes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A function's name is its family's prefix and then an operation.
struct family {
  const char *prefix;
  enum coinstr_lock_kind kind;
};

static const struct family c_families[] = {{"pthread_mutex_", COINSTR_LOCK_MUTEX},
                                           {"mtx_", COINSTR_LOCK_MUTEX},
                                           {"pthread_rwlock_", COINSTR_LOCK_RWLOCK},
                                           {"pthread_spin_", COINSTR_LOCK_SPIN},
                                           {0}};

// libstdc++'s locks call the C functions inline. libc++ keeps these members in its library.
static const struct family libcxx_families[] = {
    {"5mutex", COINSTR_LOCK_MUTEX},
    {"15recursive_mutex", COINSTR_LOCK_MUTEX},
    {"11timed_mutex", COINSTR_LOCK_LIBCXX_TIMED},
    {"21recursive_timed_mutex", COINSTR_LOCK_LIBCXX_TIMED},
    {"19__shared_mutex_base", COINSTR_LOCK_LIBCXX_SHARED},
    {"18shared_timed_mutex", COINSTR_LOCK_LIBCXX_SHARED},
    {0}};

static const struct operation {
  const char *name;
  bool unlocks;
} operations[] = {
    {"lock", false},
    {"trylock", false},
    {"timedlock", false},
    {"clocklock", false},
    {"rdlock", false},
    {"tryrdlock", false},
    {"timedrdlock", false},
    {"clockrdlock", false},
    {"wrlock", false},
    {"trywrlock", false},
    {"timedwrlock", false},
    {"clockwrlock", false},
    {"unlock", true},
    {"4lockEv", false},
    {"8try_lockEv", false},
    {"11lock_sharedEv", false},
    {"15try_lock_sharedEv", false},
    {"6unlockEv", true},
    {"13unlock_sharedEv", true},
};

struct lock_call {
  enum coinstr_lock_kind kind;
  bool unlocks;
};

static bool match(const char *name, const struct family *family, struct lock_call *found) {
  while (family->prefix && !ir_starts_with(name, family->prefix))
    family++;
  for (size_t i = 0; family->prefix && i < COUNT_OF(operations); i++) {
    if (strcmp(name + strlen(family->prefix), operations[i].name) == 0) {
      *found = (struct lock_call){family->kind, operations[i].unlocks};
      return true;
    }
  }
  return false;
}

static bool is_lock_call(const struct ir *ir, LLVMValueRef call, struct lock_call *found) {
  if (!ir_callee(call) || !LLVMIsDeclaration(ir_callee(call)) || LLVMGetNumArgOperands(call) == 0 ||
      LLVMTypeOf(LLVMGetOperand(call, 0)) != ir->pointer ||
      (LLVMIsACallInst(call) && LLVMGetTailCallKind(call) == LLVMTailCallKindMustTail))
    return false;
  const char *name = ir_callee_name(call);
  if (!ir_starts_with(name, "_ZNSt"))
    return match(name, c_families, found);
  char *inline_namespace = NULL;
  size_t length = strtoul(name + strlen("_ZNSt"), &inline_namespace, 10);
  return length < strlen(inline_namespace) &&
         match(inline_namespace + length, libcxx_families, found);
}

// The body of `void (ptr lock, i32 kind, i1 happened)`, which calls the probe if it is linked in.
static void define_guard(const struct ir *ir, LLVMValueRef guard, const char *probe) {
  LLVMSetLinkage(guard, LLVMPrivateLinkage);
  static const char *const attributes[] = {"alwaysinline", "nounwind"};
  for (size_t i = 0; i < COUNT_OF(attributes); i++) {
    unsigned kind = LLVMGetEnumAttributeKindForName(attributes[i], strlen(attributes[i]));
    LLVMAddAttributeAtIndex(guard, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(ir->context, kind, 0));
  }
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(ir->context, guard, "");
  LLVMBasicBlockRef linked = LLVMAppendBasicBlockInContext(ir->context, guard, "");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(ir->context, guard, "");
  LLVMSetCurrentDebugLocation2(ir->builder, NULL);
  LLVMPositionBuilderAtEnd(ir->builder, linked);
  LLVMValueRef callee =
      ir_callee(IR_CALL_PROBE(ir, probe, NULL, LLVMGetParam(guard, 0), LLVMGetParam(guard, 1)));
  LLVMSetLinkage(callee, LLVMExternalWeakLinkage);
  LLVMBuildBr(ir->builder, done);
  LLVMPositionBuilderAtEnd(ir->builder, entry);
  LLVMValueRef wanted = LLVMBuildAnd(ir->builder, LLVMGetParam(guard, 2),
                                     LLVMBuildIsNotNull(ir->builder, callee, ""), "");
  LLVMBuildCondBr(ir->builder, wanted, linked, done);
  LLVMPositionBuilderAtEnd(ir->builder, done);
  LLVMBuildRetVoid(ir->builder);
}

static void call_guarded(const struct ir *ir, const char *probe, LLVMValueRef call,
                         enum coinstr_lock_kind kind, LLVMValueRef happened) {
  char name[32];
  (void)snprintf(name, sizeof name, "coinstr.%s", probe);
  LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), ir_i32(ir, kind), happened};
  LLVMValueRef guard = ir_callee(ir_call(ir, name, NULL, arguments, COUNT_OF(arguments)));
  if (LLVMIsDeclaration(guard))
    define_guard(ir, guard, probe);
}

static LLVMValueRef always(const struct ir *ir) {
  return LLVMConstAllOnes(LLVMInt1TypeInContext(ir->context));
}

// C functions give 0, try_lock gives true, and lock throws if it fails.
static LLVMValueRef has_succeeded(const struct ir *ir, LLVMValueRef call) {
  if (LLVMTypeOf(call) == ir->i32)
    return LLVMBuildIsNull(ir->builder, call, "");
  return LLVMTypeOf(call) == LLVMInt1TypeInContext(ir->context) ? call : always(ir);
}

static void probe_lock(const struct ir *ir, LLVMValueRef call, enum coinstr_lock_kind kind) {
  ir_build_after(ir, call);
  call_guarded(ir, "locked", call, kind, has_succeeded(ir, call));
}

bool instrument_locks(const struct ir *ir, LLVMValueRef function) {
  bool changed = false;
  FOR_EACH_INSTRUCTION(call, function) {
    struct lock_call found;
    if (!is_lock_call(ir, call, &found))
      continue;
    if (!changed && !ir_claim(ir, function, "coinstr-locks"))
      return false;
    changed = true;
    if (found.unlocks) {
      ir_build_before(ir, call);
      call_guarded(ir, "unlocking", call, found.kind, always(ir));
    } else {
      probe_lock(ir, call, found.kind);
    }
  }
  return changed;
}
