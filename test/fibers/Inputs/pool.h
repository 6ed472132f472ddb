// Runs the census's fibers, a few at a time, in slots whose stacks are reused. Each stays on a
// thread for two slices, and then moves to the next.
#pragma once

#include "census.h"

#include <pthread.h>
#include <stdbool.h>

enum { SLOTS = 100, STACK_BYTES = 64 * 1024 };

static char stacks[SLOTS][STACK_BYTES] __attribute__((aligned(64)));

// The test defines these. The second returns false once the fiber has ended.
static void start_fiber(int slot);
static bool resume_fiber(int slot);

static pthread_barrier_t round_end;
static bool is_live[SLOTS];
static int made, ended;

static void take_turn(int slot) {
  if (!is_live[slot] && COUNT(made) < FIBERS) {
    start_fiber(slot);
    is_live[slot] = true;
  }
  if (is_live[slot] && !(is_live[slot] = resume_fiber(slot)))
    COUNT(ended);
  assert(!coinstr_current_id());
}

static void *work(void *number) {
  for (long round = 0;; round++) {
    for (int slot = 0; slot < SLOTS; slot++)
      if ((slot + round / 2) % THREADS == (long)number)
        take_turn(slot);
    pthread_barrier_wait(&round_end);
    bool is_over = ended == FIBERS;
    pthread_barrier_wait(&round_end);
    if (is_over)
      return NULL;
  }
}

static void run_pool(const char *name) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&round_end, NULL, THREADS);
  for (long i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, work, (void *)i);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  print_census(name);
}
