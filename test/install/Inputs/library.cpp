#include "ticks.h"

static Ticks in_library() {
  std::printf("library: %s\n", coinstr_current_id() ? "traced" : "not traced");
  co_await std::suspend_always{};
}

void run_library() {
  in_library().run();
}
