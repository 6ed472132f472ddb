// Not a pthread mutex: ThreadSanitizer would take that for the program's own synchronisation.
#include "base/lock.h"

#include "abi/trace_clock.h"
#include "base/shared.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>

enum { UNLOCKED, LOCKED, CONTENDED };

struct lock {
  uint32_t state;
  // The rest is the holder's.
  int saved_errno;
  uint64_t blocked_before;
  uint64_t wanted_ns;
};

_Thread_local uint64_t coinstr_overhead_ns;

// Acquire and release hand the guarded data from one holder to the next.
static void acquire(struct lock *lock) {
  uint32_t expected = UNLOCKED;
  if (__atomic_compare_exchange_n(&lock->state, &expected, LOCKED, false, __ATOMIC_ACQUIRE,
                                  __ATOMIC_RELAXED))
    return;
  while (__atomic_exchange_n(&lock->state, CONTENDED, __ATOMIC_ACQUIRE) != UNLOCKED)
    syscall(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

void coinstr_lock(void) {
  struct lock *lock = STATE_IN(coinstr_shared->lock, struct lock);
  int saved_errno = errno;
  uint64_t wanted_ns = coinstr_system_ns(CLOCK_MONOTONIC);
  // Blocking a fault's signal would kill the program instead.
  uint64_t signals = ~(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGSYS) |
                       SIGNAL_BIT(SIGTRAP) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE));
  uint64_t blocked = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &signals, &blocked, sizeof signals);
  acquire(lock);
  lock->saved_errno = saved_errno;
  lock->blocked_before = blocked;
  lock->wanted_ns = wanted_ns;
}

void coinstr_unlock(void) {
  struct lock *lock = STATE_IN(coinstr_shared->lock, struct lock);
  int saved_errno = lock->saved_errno;
  uint64_t blocked = lock->blocked_before;
  uint64_t wanted_ns = lock->wanted_ns;
  if (__atomic_exchange_n(&lock->state, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
    syscall(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
  coinstr_overhead_ns += coinstr_excess(coinstr_system_ns(CLOCK_MONOTONIC), wanted_ns);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
  errno = saved_errno;
}
