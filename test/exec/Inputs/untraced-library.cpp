// Built without the plugin, like a scheduler in a prebuilt library.
#include "timing.h"

#include <coroutine>

void resume_later(std::coroutine_handle<> handle) {
  sleep_ms(2);
  handle.resume();
}
