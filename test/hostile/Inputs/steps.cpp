// steps COUNT [crash|wait]: runs COUNT coroutines and keeps as many more, then prints COUNT.
#include "work.h"

#include <cerrno>
#include <csignal>
#include <string>
#include <vector>

int main(int argc, char **argv) {
  long count = std::stol(argv[1]);
  std::string end = argc > 2 ? argv[2] : "";
  std::vector<Task<>> kept;
  kept.reserve(count);
  errno = EDOM;
  run_steps(count);
  for (long i = 0; i < count; ++i)
    kept.push_back(step());
  require(errno == EDOM);
  std::printf("%ld\n", count);
  std::fflush(stdout);
  if (end == "crash")
    std::raise(SIGKILL);
  if (end == "wait")
    std::getchar();
}
