#pragma once

#include "task.h"

inline Task<> vendor() {
  co_return;
}
