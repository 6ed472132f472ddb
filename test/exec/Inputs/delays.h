// Ways to spend at least least_ns, each of which looks different to a compiler.
#pragma once

#include "timing.h"

#include <atomic>
#include <cstring>
#include <pthread.h>
#include <sys/syscall.h>

struct Sleep {
  static constexpr long least_ns = 1000000;
  static void spend() { sleep_ms(1); }
};

// A loop with no call in it, which another thread ends.
struct Loop {
  static constexpr long least_ns = 1000000;
  static inline std::atomic<bool> spinning;

  Loop() {
    pthread_t thread;
    pthread_create(&thread, nullptr, release_spinners, nullptr);
  }

  [[gnu::always_inline]] static void spend() {
    spinning = true;
    while (spinning) {
    }
  }

  static void *release_spinners(void *) {
    for (;;) {
      bool was_spinning = spinning;
      sleep_ms(1);
      if (was_spinning)
        spinning = false;
    }
  }
};

// A memory intrinsic. No core fills memory at 1 TB/s.
struct Fill {
  static constexpr long least_ns = 16000;
  static inline char buffer[16 << 20];
  [[gnu::always_inline]] static void spend() {
    std::memset(buffer, 1, sizeof buffer);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
};

#ifdef __x86_64__
struct Assembly {
  static constexpr long least_ns = 1000000;
  [[gnu::always_inline]] static void spend() {
    static const timespec span = {0, least_ns};
    long number = SYS_nanosleep;
    asm volatile("syscall" : "+a"(number) : "D"(&span), "S"(0L) : "rcx", "r11", "memory");
  }
};
#endif
