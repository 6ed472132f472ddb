// Parent and child each count their own hits, and the child knows every guard.
// RUN: %clang -g -O2 %{guards} %instrument %s %runtime -o app
// RUN: child=$(COINSTR_OPTIONS=output=trace.%%p ./app)
// RUN: %{calls} trace.$child | FileCheck %s -D#HITS=5
// RUN: %{calls} trace.* | FileCheck %s -D#HITS=8

#include "Inputs/counted.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

// CHECK: count_both fork.c:[[#@LINE+1]] under none: [[#HITS]]{{$}}
COUNTED(count_both)
// CHECK: count_never fork.c:[[#@LINE+1]] under none: 0
COUNTED(count_never)

int main(void) {
  count_both();
  pid_t child = fork();
  for (int i = 0; i < (child ? 2 : 5); i++)
    count_both();
  if (child)
    printf("%d\n", waitpid(child, NULL, 0));
}
