// A full disk, dropped privileges, a setuid program, and one PID in two containers.
// REQUIRES: namespaces
// RUN: %{build_app}
// RUN: %clangxx -g -O1 %instrument %S/Inputs/steps.cpp %runtime -o steps

// RUN: mkdir small; unshare -m sh -c 'mount -t tmpfs -o size=1M none small && cd small && \
// RUN:   ../steps 50000 && ../steps 50000' 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: coinstr: cannot write {{.*}}: No space left on device
// FULL-NEXT: 50000
// FULL-NEXT: coinstr: cannot write {{.*}}: No space left on device
// FULL-NEXT: 50000

// RUN: COINSTR_OPTIONS=output=trace ./app 2>&1 | count 0
// RUN: %coinstr report --json trace | %{counts} | FileCheck %s
// CHECK: created=100001 finished=100001

// RUN: mkdir -m 777 open; cp steps open; chown 65534 open/steps; chmod u+s open/steps
// RUN: COINSTR_OPTIONS=output=chosen,unknown=1 env -C open ./steps 1 2> warnings
// RUN: test ! -s warnings -a ! -e open/chosen

// RUN: coproc unshare -pf --mount-proc ./steps 1 wait; pid=$COPROC_PID; read -u ${COPROC[0]}
// RUN: unshare -pf --mount-proc ./steps 2; echo >&${COPROC[1]}; wait $pid
// RUN: for t in coinstr.1.trace coinstr.1.trace.1; do %coinstr report --json $t | %{counts}; done | \
// RUN:   FileCheck %s --check-prefix=SAME-PID
// SAME-PID: created=2
// SAME-PID-NEXT: created=4

#include "Inputs/work.h"

int main() {
  run_steps(1);
  require(setuid(65534) == 0);
  run_steps(100000);
}
