// What the files of the replay share.
#ifndef COINSTR_MODEL_REPLAY_INTERNAL_H
#define COINSTR_MODEL_REPLAY_INTERNAL_H

#include "model/replay.h"
#include "reader/history.h"

// What the first pass learns of a site.
struct site_facts {
  const struct site *site;
  bool matches; // An ENTRY that the selection's text matches.
  bool has_hops;
  bool woken_by_child; // Some wait here was ended by a coroutine that the waiter made or started.
  bool woken_by_other;
  bool was_resumed;
  bool left_children;      // Some waiter went on from here before all that it had made had ended.
  bool dropped_by_awaiter; // Some wait here ended as its awaiter came back and destroyed it.
  bool kept_by_awaiter;
  int64_t live; // An ENTRY's coroutines.
};

struct running {
  struct slice slice;
  uint64_t id;
  uint64_t base_ns; // As the runtime's: the slice has run for now - the thread's run_ns - base_ns.
  bool is_shown;
};

struct replay_thread {
  struct running *stack;
  uint32_t depth;
  uint32_t capacity;
  // The slice at stack[depth] has ended, but its await may yet be declined.
  bool is_undecided;
  uint64_t run_ns;
  uint64_t now_ns;
  // The coroutine that last left the thread, until another comes.
  struct {
    struct replayed *coroutine;
    uint64_t id;
    uint64_t creator_id;
    uint64_t wait; // 0 if it finished.
    bool yielded;
  } last;
};

struct replay {
  struct trace *trace;
  const struct live *live;
  struct selection selection;
  void (*progress)(double fraction);
  struct site_facts *sites;
  GHashTable *late_declines;
  GHashTable *last_waiters; // By ID: live coroutines that await others.
  struct replay_span span;
  bool is_survey;

  // The state of one pass.
  const struct replay_visitor *visitor;
  void *view;
  GHashTable *coroutines;
  GPtrArray *records;
  struct replayed *unused; // Linked by `awaiter`.
  struct replay_thread *threads;
  uint64_t waits;
  uint64_t selected;
  int64_t live_count;
  bool is_continuous; // No events are missing from here on, so waits can be told.
  bool is_in_range;
};

// replay_coroutines.c
struct replayed *replay_coroutine(struct replay *replay, uint64_t id, const struct site *site);
void replay_forget(struct replay *replay, struct replayed *coroutine);
void replay_note_creator(struct replay *replay, struct replayed *coroutine,
                         struct replayed *creator);
void replay_note_end(struct replayed *coroutine);
// Call these while the coroutine's wait is set.
void replay_note_suspend(struct replay *replay, struct replayed *coroutine, uint64_t awaited_id);
void replay_note_resume(struct replay *replay, const struct replay_thread *thread,
                        struct replayed *coroutine, bool by_transfer);
void replay_note_destroy(struct replay *replay, const struct replay_thread *thread,
                         const struct replayed *coroutine);
// What it awaits, if that is suspended and is destroyed as soon as this wait is over. Boost.Asio
// ends every operation so.
struct replayed *replay_dropped_by(const struct replay *replay, const struct replayed *awaiter);
// Drops all waits, and takes those that began earlier and never ended from the live coroutines.
void replay_restate_waits(struct replay *replay, uint64_t time_ns);
// The suspended coroutines, each before its awaiter.
GPtrArray *replay_suspended(const struct replay *replay);

// replay_slices.c
void thread_begin_slice(struct replay *replay, struct replay_thread *thread, struct slice slice);
// False if the slice began unseen. With `may_be_declined`, the visitor is told by thread_decide.
bool thread_end_slice(struct replay *replay, struct replay_thread *thread, uint64_t id,
                      const struct site *site, bool may_be_declined);
void thread_decide(struct replay *replay, struct replay_thread *thread);
// Takes back the end of the undecided slice.
void thread_continue_slice(struct replay_thread *thread);
void thread_show_slices(struct replay *replay, struct replay_thread *thread, uint64_t time_ns);
void thread_cut_slices(struct replay *replay, struct replay_thread *thread, uint32_t depth);

static inline struct running *thread_top(const struct replay_thread *thread) {
  return thread->depth ? &thread->stack[thread->depth - 1] : NULL;
}

#endif
