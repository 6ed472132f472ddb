#include "ticks.h"

static Ticks in_app() {
  for (int i = 0; i < 3; ++i)
    co_await std::suspend_always{};
  run_library();
}

int main() {
  in_app().run();
}
