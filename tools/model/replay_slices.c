// The stack of running coroutines of one thread state.
#include "model/replay_internal.h"

// In a damaged trace, a running coroutine may have been destroyed.
static const struct slice *refresh(struct replay *replay, struct running *running) {
  struct slice *slice = &running->slice;
  if (G_UNLIKELY(slice->coroutine->id != running->id))
    slice->coroutine = replay_coroutine(replay, running->id, slice->site);
  return slice;
}

static void show(struct replay *replay, struct running *running) {
  running->is_shown = replay->is_in_range && running->slice.coroutine->is_selected;
  replay->selected += running->is_shown;
  if (running->is_shown && replay->visitor->slice_began)
    replay->visitor->slice_began(replay->view, refresh(replay, running));
}

static void grow_stack(struct replay_thread *thread) {
  thread->stack =
      g_renew(struct running, thread->stack, thread->capacity = 2 * thread->capacity + 4);
  for (uint32_t i = 1; i < thread->depth; i++)
    thread->stack[i].slice.outer = &thread->stack[i - 1].slice;
}

void thread_begin_slice(struct replay *replay, struct replay_thread *thread, struct slice slice) {
  if (G_UNLIKELY(thread->depth == thread->capacity))
    grow_stack(thread);
  slice.outer = thread->depth ? &thread_top(thread)->slice : NULL;
  slice.start_ns = thread->now_ns;
  slice.depth = thread->depth;
  struct running *running = &thread->stack[thread->depth++];
  running->slice = slice;
  running->id = slice.coroutine->id;
  running->base_ns = thread->now_ns - thread->run_ns;
  thread->last.id = thread->last.wait = 0;
  show(replay, running);
}

void thread_decide(struct replay *replay, struct replay_thread *thread) {
  if (!thread->is_undecided)
    return;
  thread->is_undecided = false;
  struct running *running = &thread->stack[thread->depth];
  if (running->is_shown && replay->visitor->slice_ended)
    replay->visitor->slice_ended(replay->view, refresh(replay, running));
}

static struct running *pop(struct replay_thread *thread, const struct site *site) {
  struct running *running = &thread->stack[--thread->depth];
  running->slice.end_site = site;
  running->slice.end_ns = thread->now_ns;
  running->slice.run_ns = thread->now_ns - thread->run_ns - running->base_ns;
  running->slice.may_hop = false;
  thread->run_ns += running->slice.run_ns;
  thread->is_undecided = true;
  return running;
}

void thread_cut_slices(struct replay *replay, struct replay_thread *thread, uint32_t depth) {
  thread_decide(replay, thread);
  while (thread->depth > depth) {
    pop(thread, NULL);
    thread_decide(replay, thread);
  }
}

bool thread_end_slice(struct replay *replay, struct replay_thread *thread, uint64_t id,
                      const struct site *site, bool may_be_declined) {
  // Only a slice that went on for a decline which was then lost can be in the way.
  if (G_UNLIKELY(thread->depth > 1 && thread_top(thread)->id != id &&
                 thread_top(thread)[-1].id == id))
    thread_cut_slices(replay, thread, thread->depth - 1);
  if (!thread->depth || thread_top(thread)->id != id)
    return false;
  struct running *running = pop(thread, site);
  running->slice.may_hop = replay->sites[site->index].has_hops;
  if (!may_be_declined)
    thread_decide(replay, thread);
  return running->is_shown;
}

void thread_continue_slice(struct replay_thread *thread) {
  thread->is_undecided = false;
  thread->run_ns -= thread->stack[thread->depth++].slice.run_ns;
  thread->last.id = thread->last.wait = 0;
}

void thread_show_slices(struct replay *replay, struct replay_thread *thread, uint64_t time_ns) {
  thread_decide(replay, thread);
  thread->now_ns = MAX(thread->now_ns, time_ns);
  for (uint32_t i = 0; i < thread->depth; i++) {
    struct running *running = &thread->stack[i];
    running->slice.start_ns = thread->now_ns;
    running->slice.hop = 0;
    running->base_ns = thread->now_ns - thread->run_ns;
    show(replay, running);
  }
}
