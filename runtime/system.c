#include "system.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/uio.h>

enum { UNLOCKED, LOCKED, CONTENDED };

// Acquire and release hand the guarded data from one holder to the next.
void coinstr_lock(struct lock *lock) {
  uint32_t expected = UNLOCKED;
  if (__atomic_compare_exchange_n(&lock->state, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
                                  __ATOMIC_RELAXED))
    return;
  while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
    syscall(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

void coinstr_unlock(struct lock *lock) {
  if (__atomic_exchange_n(&lock->state, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
    syscall(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

void *coinstr_map(size_t bytes) {
  long address =
      syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1L, 0L);
  return address == -1 ? NULL : (void *)address;
}

void coinstr_unmap(void *memory, size_t bytes) {
  if (memory)
    syscall(SYS_munmap, memory, bytes);
}

void coinstr_read_file(const char *path, char *text, size_t capacity) {
  long size = 0;
  long file = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    size = syscall(SYS_read, file, text, capacity - 1);
    syscall(SYS_close, file);
  }
  text[size > 0 ? size : 0] = '\0';
}

bool coinstr_read_memory(uint64_t address, void *out, size_t bytes) {
  struct iovec to = {out, bytes};
  struct iovec from = {(void *)address, bytes};
  return syscall(SYS_process_vm_readv, syscall(SYS_gettid), &to, 1L, &from, 1L, 0L) == (long)bytes;
}
