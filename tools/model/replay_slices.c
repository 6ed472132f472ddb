// The stack of running coroutines of one lane.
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

static void grow_stack(struct replay_lane *lane) {
  lane->stack = g_renew(struct running, lane->stack, lane->capacity = 2 * lane->capacity + 4);
  for (uint32_t i = 1; i < lane->depth; i++)
    lane->stack[i].slice.outer = &lane->stack[i - 1].slice;
}

void lane_begin_slice(struct replay *replay, struct replay_lane *lane, struct slice slice) {
  if (G_UNLIKELY(lane->depth == lane->capacity))
    grow_stack(lane);
  slice.outer = lane->depth ? &lane_top(lane)->slice : NULL;
  slice.start_ns = lane->now_ns;
  slice.depth = lane->depth;
  struct running *running = &lane->stack[lane->depth++];
  running->slice = slice;
  running->id = slice.coroutine->id;
  running->mark_ns = lane->now_ns - lane->run_ns;
  lane->last.id = lane->last.wait = 0;
  show(replay, running);
}

void lane_decide(struct replay *replay, struct replay_lane *lane) {
  if (!lane->is_undecided)
    return;
  lane->is_undecided = false;
  struct running *running = &lane->stack[lane->depth];
  if (running->is_shown && replay->visitor->slice_ended)
    replay->visitor->slice_ended(replay->view, refresh(replay, running));
}

static struct running *pop(struct replay_lane *lane, const struct site *site) {
  struct running *running = &lane->stack[--lane->depth];
  running->slice.end_site = site;
  running->slice.end_ns = lane->now_ns;
  running->slice.run_ns = lane->now_ns - lane->run_ns - running->mark_ns;
  running->slice.may_hop = false;
  lane->run_ns += running->slice.run_ns;
  lane->is_undecided = true;
  return running;
}

void lane_cut_slices(struct replay *replay, struct replay_lane *lane, uint32_t depth) {
  lane_decide(replay, lane);
  while (lane->depth > depth) {
    pop(lane, NULL);
    lane_decide(replay, lane);
  }
}

bool lane_end_slice(struct replay *replay, struct replay_lane *lane, uint64_t id,
                    const struct site *site, bool may_be_declined) {
  // Only a slice that went on for a decline which was then lost can be in the way.
  if (G_UNLIKELY(lane->depth > 1 && lane_top(lane)->id != id && lane_top(lane)[-1].id == id))
    lane_cut_slices(replay, lane, lane->depth - 1);
  if (!lane->depth || lane_top(lane)->id != id)
    return false;
  struct running *running = pop(lane, site);
  running->slice.may_hop = replay->sites[site->index].has_hops;
  if (!may_be_declined)
    lane_decide(replay, lane);
  return running->is_shown;
}

void lane_continue_slice(struct replay_lane *lane) {
  lane->is_undecided = false;
  lane->run_ns -= lane->stack[lane->depth++].slice.run_ns;
  lane->last.id = lane->last.wait = 0;
}

void lane_show_slices(struct replay *replay, struct replay_lane *lane, uint64_t time_ns) {
  lane_decide(replay, lane);
  lane->now_ns = MAX(lane->now_ns, time_ns);
  for (uint32_t i = 0; i < lane->depth; i++) {
    struct running *running = &lane->stack[i];
    running->slice.start_ns = lane->now_ns;
    running->slice.hop = 0;
    running->mark_ns = lane->now_ns - lane->run_ns;
    show(replay, running);
  }
}
