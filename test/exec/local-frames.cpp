// Frames that the optimiser takes apart stay so. Tracing then adds 8 bytes to a frame for the
// coroutine itself, 8 for each one in it, and 8 more for one of those that has others in it.
// RUN: for level in -O1 -O2 -O3 -Os; do
// RUN:   %clangxx -g $level %s -o plain; ./plain > plain.out;
// RUN:   %clangxx -g $level %instrument %s %runtime -o app;
// RUN:   rm -f trace; COINSTR_OPTIONS=output=trace ./app > app.out;
// RUN:   paste plain.out app.out | awk '{ print } $2 != $6 || $7 - $3 > $4 { exit 1 }';
// RUN:   %python -m show_counts trace | FileCheck %s; %python -m check_replay trace;
// RUN: done

#include "generator.h"

#include <cstdio>

static size_t frame_bytes;

struct Measured : Generator<long> {
  struct promise_type : GeneratorPromise<long> {
    Measured get_return_object() { return {Handle::from_promise(*this)}; }
    [[gnu::noinline]] static void *operator new(size_t bytes) {
      return std::malloc(frame_bytes = bytes);
    }
    static void operator delete(void *frame) { std::free(frame); }
  };
};

// CHECK-DAG: function one(long) {{.*}} created=6 finished=0 cancelled=6 live=0
static Generator<long> one(long value) {
  co_yield value;
}

// CHECK-DAG: function up_to(long) {{.*}} created=102 finished=101 cancelled=1 live=0
static Generator<long> up_to(long end) {
  for (long i = 0; i < end; i++)
    co_yield i;
}

static Generator<long> doubled(long end) {
  for (auto numbers = up_to(end); numbers.next();)
    co_yield 2 * numbers.value();
}

static long first_of(const Generator<long> &numbers) {
  numbers.resume();
  return numbers.value();
}

// Its children are used up before it suspends, and destroyed afterwards.
[[gnu::noinline]] static Measured siblings() {
  auto a = one(1), b = one(2), c = one(3);
  co_yield first_of(a) + first_of(b) + first_of(c);
}

// The same, with a child that has a child of its own to destroy.
[[gnu::noinline]] static Measured nested() {
  auto numbers = doubled(5);
  first_of(numbers);
  co_yield first_of(numbers);
}

[[gnu::noinline]] static Measured across_suspensions() {
  for (auto numbers = up_to(5); numbers.next();)
    co_yield numbers.value();
}

static char *innermost;

[[gnu::noinline]] static long walk(long depth) {
  if (!depth) {
    innermost = static_cast<char *>(__builtin_frame_address(0));
    return 0;
  }
  long sum = 0;
  for (auto numbers = up_to(3); numbers.next();)
    sum += numbers.value();
  long below = walk(depth - 1);
  asm volatile("" : "+r"(below));
  return below + sum;
}

// Each line has a name, a result, a size, and how much that may grow.
static void show(const char *name, const Measured &coroutine, bool finishes, int growth) {
  long sum = first_of(coroutine);
  while (finishes && coroutine.next())
    sum += coroutine.value();
  std::printf("%s %ld %zu %d\n", name, sum, frame_bytes, growth);
}

int main() {
  show("siblings", siblings(), true, 4 * 8);
  show("cancelled", siblings(), false, 4 * 8);
  show("nested", nested(), true, 4 * 8);
  show("across", across_suspensions(), true, 2 * 8);
  walk(0);
  char *start = innermost;
  long sum = walk(100);
  // Across its calls of probes, a function also has to save up to six registers.
  std::printf("stack %ld %ld %d\n", sum, (start - innermost) / 100, 2 * 8 + 6 * 8);
}
