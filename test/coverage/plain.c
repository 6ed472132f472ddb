// A C program with no coroutines and no callbacks, in each way of linking, and killed at its end.
// RUN: %clang -g -O2 %{guards} %instrument -c %s -o plain.o
// RUN: check() { \
// RUN:   s=0; COINSTR_OPTIONS=output=trace ./app || s=$?; test $s = 137; \
// RUN:   %{calls} trace | FileCheck %s; rm trace; \
// RUN: }
// RUN: %clang %{guards} plain.o %runtime -o app; check
// RUN: %clang plain.o %runtime -o app; check
// RUN: %clang plain.o %shared_runtime -fuse-ld=lld -o app; check
// RUN: %clang plain.o %runtime -static -o app; check
// RUN: COINSTR_OPTIONS=output=trace:enabled=0 ./app || test $? = 137
// RUN: test ! -e trace

#include "Inputs/counted.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

// CHECK: begin
// CHECK-NEXT: count_early plain.c:[[#@LINE+1]] under none: 1
COUNTED(count_early)
// CHECK-NEXT: count_never plain.c:[[#@LINE+1]] under none: 0
COUNTED(count_never)
// CHECK-NEXT: count_shared plain.c:[[#@LINE+1]] under none: 4000000
COUNTED(count_shared)
// CHECK-NEXT: end

__attribute__((constructor(101))) static void early(void) {
  count_early();
}

static void *work(void *unused) {
  for (int i = 0; i < 1000000; i++)
    count_shared();
  return unused;
}

int main(void) {
  errno = EDOM;
  work(NULL);
  if (errno != EDOM)
    return 1;
  pthread_t threads[3];
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, work, NULL);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  return raise(SIGKILL);
}
