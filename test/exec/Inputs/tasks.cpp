// tasks COUNT: creates, runs and destroys COUNT tasks, of five events each.
#include "task.h"

#include <cstdio>

[[gnu::noinline]] static Task<int> task() {
  co_return 1;
}

int main(int, char **argv) {
  long sum = 0;
  for (long i = std::atol(argv[1]); i > 0; --i) {
    Task<int> one = task();
    one.resume();
    sum += one.result();
  }
  std::printf("ran %ld\n", sum);
}
