// libdw reads the call frame information; its own unwinder is not used, since that cannot go on
// without the frame pointer, which the kernel does not reveal.
#include "native/unwind.h"

#include "native/symbols_internal.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#ifdef __x86_64__
enum { REGISTER_FP = 6, REGISTER_SP = 7 };
#else
enum { REGISTER_FP = 29, REGISTER_SP = 31 };
#endif

enum { PAGE_BYTES = 4096, MAX_SEARCH_BYTES = 1 << 16, MAX_FRAMES = 256, WORD = sizeof(uint64_t) };

struct walk {
  struct symbols *symbols;
  uint64_t pc;
  uint64_t sp;
  uint64_t fp; // 0 while unknown.
  uint64_t page_start;
  uint64_t page[PAGE_BYTES / WORD];
};

static bool read_memory(const struct walk *walk, uint64_t address, void *copy, size_t size) {
  struct iovec local = {copy, size}, remote = {(void *)address, size};
  return process_vm_readv(trace_live_pid(walk->symbols->trace), &local, 1, &remote, 1, 0) ==
         (ssize_t)size;
}

// 0 where nothing is mapped.
static uint64_t stack_word(struct walk *walk, uint64_t address) {
  uint64_t start = address / PAGE_BYTES * PAGE_BYTES;
  if (start != walk->page_start && !read_memory(walk, start, walk->page, PAGE_BYTES))
    return 0;
  walk->page_start = start;
  return walk->page[address % PAGE_BYTES / WORD];
}

static Dwarf_Frame *find_rules(struct symbols *symbols, uint64_t pc) {
  struct binary *binary = binary_at(symbols->binaries, pc);
  Dwarf_Addr bias;
  Dwarf_CFI *table = binary && binary->module ? dwfl_module_eh_cfi(binary->module, &bias) : NULL;
  Dwarf_Frame *rules = NULL;
  return table && dwarf_cfi_addrframe(table, pc - bias, &rules) == 0 ? rules : NULL;
}

static bool follows_call(struct walk *walk, uint64_t address) {
  Dwarf_Frame *rules = binary_known_at(walk->symbols->binaries, address - 1)
                           ? find_rules(walk->symbols, address - 1)
                           : NULL;
  bool has_rules = rules != NULL;
  free(rules);
  return has_rules;
}

#ifdef __x86_64__
// Clang and GCC open a function that has a frame pointer with `push %rbp; mov %rsp,%rbp`, pushes of
// saved registers and `sub $N,%rsp`. Gives the distance from the stack pointer, or 0.
static uint64_t read_prologue(struct walk *walk) {
  const struct binary *binary = binary_at(walk->symbols->binaries, walk->pc - 1);
  GElf_Off offset;
  GElf_Sym symbol;
  uint8_t code[40];
  if (!dwfl_module_addrinfo(binary->module, walk->pc - 1, &offset, &symbol, NULL, NULL, NULL))
    return 0;
  if (!read_memory(walk, walk->pc - 1 - offset, code, sizeof code))
    return 0;
  const uint8_t *at = memmem(code, 12, "\x55\x48\x89\xe5", 4);
  if (!at)
    return 0;
  uint64_t size = 0;
  for (at += 4; size < 7 * WORD && (at[at[0] == 0x41] & 0xf8) == 0x50; size += WORD)
    at += 1 + (at[0] == 0x41);
  if (memcmp(at, "\x48\x83\xec", 3) == 0)
    return size + at[3];
  if (memcmp(at, "\x48\x81\xec", 3) == 0)
    return size + (at[3] | at[4] << 8 | at[5] << 16);
  return size;
}
#else
static uint64_t read_prologue(struct walk *walk) {
  (void)walk;
  return 0;
}
#endif

// A frame pointer points at the one before it, which a return address follows. Below the size that
// the prologue gives lie locals, where such pairs are left over from earlier calls.
static uint64_t find_frame_pointer(struct walk *walk) {
  uint64_t start = walk->sp + read_prologue(walk);
  for (uint64_t at = start; at - start < MAX_SEARCH_BYTES; at += WORD)
    if (at % (2 * WORD) == 0 && follows_call(walk, stack_word(walk, at + WORD)))
      return at;
  return 0;
}

// The canonical frame address, or 0.
static uint64_t find_cfa(struct walk *walk, Dwarf_Frame *rules) {
  Dwarf_Op *ops;
  size_t count;
  if (dwarf_frame_cfa(rules, &ops, &count) != 0 || count != 1 || ops->atom != DW_OP_bregx)
    return 0;
  if (ops->number == REGISTER_SP)
    return walk->sp + ops->number2;
  if (ops->number == REGISTER_FP && !walk->fp)
    walk->fp = find_frame_pointer(walk);
  return ops->number == REGISTER_FP && walk->fp ? walk->fp + ops->number2 : 0;
}

// A register's value in the caller: `unsaved` unless this frame has put it on the stack.
static uint64_t restore(struct walk *walk, Dwarf_Frame *rules, int number, uint64_t cfa,
                        uint64_t unsaved) {
  Dwarf_Op memory[3], *ops;
  size_t count;
  if (dwarf_frame_register(rules, number, memory, &ops, &count) != 0 || count == 0)
    return unsaved;
  if (ops[0].atom != DW_OP_call_frame_cfa || count > 2 ||
      (count == 2 && ops[1].atom != DW_OP_plus_uconst))
    return 0;
  return stack_word(walk, cfa + (count == 2 ? ops[1].number : 0));
}

static bool step(struct walk *walk) {
  Dwarf_Frame *rules = find_rules(walk->symbols, walk->pc - 1);
  uint64_t cfa = rules ? find_cfa(walk, rules) : 0;
  bool can_go_on = cfa > walk->sp;
  if (can_go_on) {
    walk->pc = restore(walk, rules, dwarf_frame_info(rules, NULL, NULL, NULL), cfa, 0);
    walk->fp = restore(walk, rules, REGISTER_FP, cfa, walk->fp);
    walk->sp = cfa;
  }
  free(rules);
  // A word that is not code may be the program's data.
  return can_go_on && walk->pc && binary_at(walk->symbols->binaries, walk->pc - 1);
}

static void unwind(struct walk *walk, GArray *addresses) {
  if (!trace_live_pid(walk->symbols->trace) || !walk->pc)
    return;
  if (!walk->symbols->binaries->has_read_process)
    binaries_add_from_process(walk->symbols->binaries);
  unsigned depth = 0;
  do {
    uint64_t inside_call = walk->pc - 1;
    g_array_append_val(addresses, inside_call);
  } while (++depth < MAX_FRAMES && step(walk));
}

void unwind_addresses(struct symbols *symbols, uint64_t pc, uint64_t sp, GArray *addresses) {
  unwind(&(struct walk){.symbols = symbols, .pc = pc, .sp = sp}, addresses);
}

void unwind_fiber(struct symbols *symbols, uint64_t pc, uint64_t fp, GArray *addresses) {
  unwind(&(struct walk){.symbols = symbols, .pc = pc, .sp = fp, .fp = fp}, addresses);
}
