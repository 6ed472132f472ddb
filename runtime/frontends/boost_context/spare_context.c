// A context is its stack pointer, with the registers that a call must keep saved there.
#include "frontends/boost_context/spare_context.h"

// Where a new context first returns to. It calls the function, and exits if that returns.
void coinstr_spare_begin(void);

#define LABEL(name) ".globl " #name "; .hidden " #name "; .type " #name ", %function; " #name ":\n"

// clang-format off
#if defined(__x86_64__)
enum { SAVED_WORDS = 8, FUNCTION_WORD = 5, RETURN_WORD = 7 };
__asm__(".pushsection .text\n"
        LABEL(coinstr_spare_jump)
        "endbr64; xor %edx, %edx\n"
        LABEL(coinstr_spare_on_top)
        "endbr64\n"
        ".irp r, rbp, rbx, r12, r13, r14, r15, rax; push %\\r; .endr\n"
        "stmxcsr (%rsp); fnstcw 4(%rsp)\n"
        "mov %rsp, %rax; mov %rdi, %rsp\n"
        "ldmxcsr (%rsp); fldcw 4(%rsp)\n"
        ".irp r, rcx, r15, r14, r13, r12, rbx, rbp; pop %\\r; .endr\n"
        "mov %rdx, %rcx; mov %rax, %rdi; mov %rsi, %rdx\n"
        "test %rcx, %rcx; jnz 1f; pop %rcx\n"
        "1: jmp *%rcx\n"
        ".cfi_startproc; .cfi_undefined rip; nop\n"
        LABEL(coinstr_spare_begin)
        "mov %rax, %rdi; mov %rdx, %rsi; call *%rbx\n"
        "xor %edi, %edi; call _exit@PLT\n"
        ".cfi_endproc; .popsection");
#else
enum { SAVED_WORDS = 20, FUNCTION_WORD = 0, RETURN_WORD = 11 };
#define PAIRS(op)                                                                                  \
  op " x19, x20, [sp]\n" op " x21, x22, [sp, 16]\n" op " x23, x24, [sp, 32]\n"                     \
  op " x25, x26, [sp, 48]\n" op " x27, x28, [sp, 64]\n" op " x29, x30, [sp, 80]\n"                 \
  op " d8, d9, [sp, 96]\n" op " d10, d11, [sp, 112]\n" op " d12, d13, [sp, 128]\n"                 \
  op " d14, d15, [sp, 144]\n"
__asm__(".pushsection .text; .p2align 2\n"
        LABEL(coinstr_spare_jump)
        "hint 34; mov x2, 0\n"
        LABEL(coinstr_spare_on_top)
        "hint 34; sub sp, sp, 160\n"
        PAIRS("stp")
        "mov x3, sp; mov sp, x0; mov x0, x3\n"
        PAIRS("ldp")
        "add sp, sp, 160; cbnz x2, 1f; ret\n"
        "1: mov x16, x2; br x16\n"
        ".cfi_startproc; .cfi_undefined x30; nop\n"
        LABEL(coinstr_spare_begin)
        "blr x19; mov x0, 0; bl _exit\n"
        ".cfi_endproc; .popsection");
#endif
// clang-format on

void *coinstr_spare_make(void *top, size_t bytes, coinstr_context_function *function) {
  (void)bytes;
  volatile uint64_t *saved = (uint64_t *)((uint64_t)top & ~15ULL) - SAVED_WORDS;
  for (int i = 0; i < SAVED_WORDS; i++)
    saved[i] = 0;
#if defined(__x86_64__)
  __asm__ volatile("stmxcsr (%0); fnstcw 4(%0)" : : "r"(saved) : "memory");
#endif
  saved[FUNCTION_WORD] = (uint64_t)function;
  saved[RETURN_WORD] = (uint64_t)coinstr_spare_begin;
  return (void *)saved;
}
