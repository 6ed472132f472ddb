// Its ucontext calls stand for the assembly of a real library: the plugin does not trace them.
#include "strand.h"

#include <stdlib.h>
#include <ucontext.h>

struct strand {
  ucontext_t own, resumer;
  struct strand *outer;
  void (*entry)(int);
  int argument;
  bool has_ended;
};

static __thread struct strand *running;

void strand_pause(void) {
  swapcontext(&running->own, &running->resumer);
}

__attribute__((noinline)) void strand_quit(void) {
  running->has_ended = true;
  strand_pause();
}

static void strand_main(void) {
  running->entry(running->argument);
  strand_quit();
}

void strand_rewind(struct strand *strand) {
  strand->has_ended = false;
  makecontext(&strand->own, strand_main, 0);
}

int strand_new(struct strand **made, void *stack, size_t bytes, void (*entry)(int), int argument) {
  struct strand *strand = *made = calloc(1, sizeof *strand);
  getcontext(&strand->own);
  strand->own.uc_stack = (stack_t){.ss_sp = stack, .ss_size = bytes};
  strand->entry = entry;
  strand->argument = argument;
  makecontext(&strand->own, strand_main, 0);
  return 0;
}

bool strand_run(struct strand *strand) {
  if (strand->has_ended)
    return false;
  strand->outer = running;
  running = strand;
  swapcontext(&strand->resumer, &strand->own);
  running = strand->outer;
  return !strand->has_ended;
}

void strand_free(struct strand *strand) {
  free(strand);
}
