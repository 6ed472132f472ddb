// Looks at the threads of a running process from outside, without stopping or signalling it. This
// needs the permission that a debugger needs.
#ifndef COINSTR_NATIVE_THREADS_H
#define COINSTR_NATIVE_THREADS_H

#include <stdbool.h>
#include <stdint.h>

enum thread_activity {
  THREAD_UNKNOWN, // Ended, most likely.
  THREAD_REFUSED, // No permission.
  THREAD_ON_CPU,  // Or ready to run, or in a page fault.
  THREAD_IN_SYSCALL,
};

struct thread_call {
  const char *name; // Never freed: "futex", or "syscall 470".
  uint64_t pc;
  uint64_t sp;
};

// A file of the thread's folder in /proc, or NULL. Here and below, `tid` is as the trace has it,
// which differs for a process in a container. Use g_free.
char *thread_read_file(int pid, uint32_t tid, const char *name);

// Fills `call` for THREAD_IN_SYSCALL.
enum thread_activity thread_read_call(int pid, uint32_t tid, struct thread_call *call);

#endif
