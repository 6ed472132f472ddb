// COUNTED(count_x) defines a function with one guard, which no optimiser removes.
#pragma once

#define COUNTED(name)                                                                              \
  __attribute__((noinline)) void name(void) {                                                      \
    __asm__ volatile("");                                                                          \
  }
