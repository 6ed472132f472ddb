// The first touch of a file's empty page is a major fault that waits for nothing. It must not
// excuse a sleep in the same slice.
// RUN: %{build} -O2
// RUN: COINSTR_OPTIONS="output=trace stall=10s" ./app
// RUN: %{findings} trace | FileCheck %s %{only}
#include "Inputs/work.h"
#include "task.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

// CHECK: blocking-call touches_and_sleeps({{.*}} line [[@LINE+1]] x1:
Detached touches_and_sleeps(volatile char *page) {
  *page = 1;
  sleep_ms(30);
  co_return;
}

int main() {
  int file = open("empty", O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, 4096) != 0)
    return 1;
  touches_and_sleeps((char *)mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
}
