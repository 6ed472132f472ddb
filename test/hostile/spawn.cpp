// With one fixed name, no process of a run replaces another's trace, though a later run does.
// RUN: %{build_app}
// RUN: export COINSTR_OPTIONS=output=trace
// RUN: ./app spawn 2> /dev/null
// RUN: for t in trace*; do %coinstr report --json $t | %{counts}; done | FileCheck %s --check-prefix=SPAWN
// RUN: ./app spawn 2> /dev/null
// RUN: for t in trace*; do %coinstr report --json $t | %{counts}; done | FileCheck %s --check-prefix=SPAWN
// RUN: rm trace*; ./app exec 2> /dev/null
// RUN: for t in trace*; do %coinstr report --json $t | %{counts}; done | FileCheck %s --check-prefix=EXEC
// RUN: rm trace*; ./app orphan 2> /dev/null | cat
// RUN: for t in trace*; do %coinstr report --json $t | %{counts}; done | FileCheck %s --check-prefix=EXEC

// SPAWN: created=1
// SPAWN-NEXT: created=2
// SPAWN-NEXT: created=3
// SPAWN-NOT: created

// EXEC: created=4
// EXEC-NEXT: created=5
// EXEC-NOT: created

#include "Inputs/work.h"

#include <spawn.h>
#include <string>

pid_t spawn(const char *command) {
  const char *arguments[] = {"sh", "-c", command, nullptr};
  pid_t child = 0;
  require(posix_spawnp(&child, "sh", nullptr, nullptr, (char **)arguments, environ) == 0);
  return child;
}

int main(int, char **argv) {
  std::string mode = argv[1];
  if (mode == "spawn") {
    await_success(spawn("./app 1; ./app 2"));
    run_steps(3);
  } else if (mode == "exec") {
    run_steps(4);
    execl(argv[0], argv[0], "5", nullptr);
  } else if (mode == "orphan") {
    run_steps(4);
    spawn("sleep 0.2; exec ./app 5");
  } else {
    run_steps(std::stol(mode));
  }
}
