// Tells whether a coroutine that begins to run was handed the thread by a relative.
//
// A chain is a stretch in which parents and children pass control among themselves, so that the
// thread never gets back to its scheduler. The core only notes when the present one began; the
// stall check judges it once an epoch.
#ifndef COINSTR_HAND_OVERS_H
#define COINSTR_HAND_OVERS_H

#include "core/thread_state.h"

// The coroutine that last left is a child of this one, and hands back to it.
HOT bool coinstr_is_handed_up(const struct thread_state *thread, const coroutine_record *parent,
                              bool is_transfer) {
  bool has_finished = coinstr_last_left(thread, LEFT_FINISHED);
  if (thread->last->creator_address != (uint64_t)parent)
    return is_transfer && has_finished && coinstr_points_at(parent->awaited[0], thread->last);
  // A library that starts a child directly, but not its parent, has sent that through a queue.
  // Asio hands over both ways from a loop of its own.
  return is_transfer ||
         (has_finished && (coinstr_suspending_site(thread) || !thread->starts_children_directly));
}

// The coroutine that last left awaits this one, and hands over to it.
HOT bool coinstr_is_handed_down(const struct thread_state *thread, const coroutine_record *child,
                                bool is_transfer) {
  if (child->creator_address != (uint64_t)thread->last)
    return is_transfer && coinstr_is_unstarted(child) &&
           coinstr_points_at(PEEK(thread->last->awaited[0]), child);
  // A child that is past its initial suspension has waited for something, even if briefly.
  return is_transfer || (coinstr_last_left(thread, LEFT_FOR_CHILD) && coinstr_is_unstarted(child));
}

// For a resume outside all coroutines.
HOT bool coinstr_continues_chain(struct thread_state *thread, const coroutine_record *resumed,
                                 bool is_transfer) {
  if (coinstr_is_handed_up(thread, resumed, is_transfer))
    return true;
  if (!coinstr_is_handed_down(thread, resumed, is_transfer))
    return false;
  thread->starts_children_directly = is_transfer || coinstr_suspending_site(thread);
  return true;
}

// Whether an await_suspend is creating, resuming or transferring to a coroutine that its awaiter
// does not point at, as that of when_all does. It is all that links the two.
HOT bool coinstr_has_starter(const struct thread_state *thread, bool is_transfer) {
  return (is_transfer || coinstr_suspending_site(thread)) &&
         coinstr_last_left(thread, LEFT_SUSPENDED);
}

HOT void coinstr_note_starter(const struct thread_state *thread, coroutine_record *started) {
  started->starter_address = (uint64_t)thread->last;
  started->starter_version = (uint16_t)(PEEK(thread->last->version) | 1);
}

#endif
