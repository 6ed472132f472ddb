// A program gets its usual descriptors, may close ours and reuse the numbers, and may change
// directory.
// RUN: %{build_app}
// RUN: mkdir elsewhere; COINSTR_OPTIONS=output=trace ./app
// RUN: %coinstr report --json trace | %{counts} | FileCheck %s
// RUN: test ! -s elsewhere/data
// CHECK: created=100001 finished=100001

// Nor does a warning go into a file that has taken the place of standard error.
// RUN: (ulimit -f 600; COINSTR_OPTIONS=output=cut ./app)
// RUN: test ! -s elsewhere/data

#include "Inputs/work.h"

#include <fcntl.h>

int main() {
  require(chdir("elsewhere") == 0);
  int first_free = dup(0);
  close(first_free);
  run_steps(1);
  require(dup(0) == first_free);

  closefrom(0);
  require(open("data", O_RDWR | O_CREAT | O_TRUNC, 0600) == 0);
  for (int descriptor = 1; descriptor <= 1005; ++descriptor)
    dup2(0, descriptor);
  run_steps(100000);
  for (int descriptor = 0; descriptor <= 1005; ++descriptor)
    require(fcntl(descriptor, F_GETFD) == 0);
}
