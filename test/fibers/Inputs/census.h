// A program's own account of its fibers, in C and C++. Each checks its ID after every resume, and
// counts hops with gettid.
#pragma once

#include <assert.h>
#include <coinstr.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIBERS = 3000, YIELDS = 4, THREADS = 3 };

static uint64_t ids[FIBERS];
static int started, resumes, hops, yield_line;

#define COUNT(counter) __atomic_fetch_add(&(counter), 1, __ATOMIC_RELAXED)

static inline uint64_t begin_life(void) {
  uint64_t id = ids[COUNT(started)] = coinstr_current_id();
  assert(id);
  return id;
}

static inline void count_resume(uint64_t id, long tid_before, int line) {
  assert(coinstr_current_id() == id);
  COUNT(resumes);
  if (syscall(SYS_gettid) != tid_before)
    COUNT(hops);
  __atomic_store_n(&yield_line, line, __ATOMIC_RELAXED);
}

#define LIVE_BY(...)                                                                               \
  do {                                                                                             \
    uint64_t own_id = begin_life();                                                                \
    for (int yields = 0; yields < YIELDS; yields++) {                                              \
      long tid = syscall(SYS_gettid);                                                              \
      __VA_ARGS__;                                                                                 \
      count_resume(own_id, tid, __LINE__);                                                         \
    }                                                                                              \
  } while (0)

static inline int compare_ids(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Prints FileCheck lines for show_counts.py. `name` is the start of the fibers' own.
static inline void print_census(const char *name) {
  qsort(ids, FIBERS, sizeof *ids, compare_ids);
  for (int i = 1; i < FIBERS; i++)
    assert(ids[i - 1] < ids[i]);
  assert(started == FIBERS && resumes == FIBERS * YIELDS && hops > 0 && !coinstr_current_id());
  printf("CHECK: coroutines created=%d finished=%d cancelled=0 live=0\n", FIBERS, FIBERS);
  printf("CHECK-NEXT: function %s{{.*}} created=%d\n", name, FIBERS);
  printf("CHECK: switch {{[^ ]*}}:%d:{{[0-9]+}} resumes=%d declined=0 hops=%d waiting=0\n",
         yield_line, resumes, hops);
  printf("CHECK: history {{.*}} lost=0\n");
}
