#include "model/replay_internal.h"
#include "reader/names.h"

enum {
  EVENTS_PER_PROGRESS = 1 << 14,
  MAX_LATE_DECLINES = 1 << 20, // Past this, such a slice shows as two.
};

// The share of the work that the first pass is.
static const double SURVEY_SHARE = 0.25;

static const struct site *site_of(const struct replay *replay, const struct event *event) {
  return replay->sites[event->site].site;
}

static uint32_t site_count(const struct replay *replay) {
  return trace_count(replay->trace, COINSTR_POOL_SITES);
}

static struct replay_thread *threads_end(const struct replay *replay) {
  return replay->threads + trace_count(replay->trace, COINSTR_POOL_THREAD_STATES) + 1;
}

static void tell_count(struct replay *replay, const struct site *function, uint64_t time_ns) {
  int64_t count = function ? replay->sites[function->index].live : replay->live_count;
  if (replay->is_in_range && replay->visitor->live_changed &&
      (!function || replay->sites[function->index].matches))
    replay->visitor->live_changed(replay->view, function, time_ns, (uint64_t)MAX(count, 0));
}

// The survey counts backwards, which leaves the numbers that were live at the start.
static void count_live(struct replay *replay, const struct event *event, int change) {
  if (!replay->is_continuous)
    return;
  const struct site *function = site_of(replay, event)->entry;
  change = replay->is_survey ? -change : change;
  replay->sites[function->index].live += change;
  replay->live_count += change;
  tell_count(replay, function, event->time_ns);
  tell_count(replay, NULL, event->time_ns);
}

static void tell_all_counts(struct replay *replay, uint64_t time_ns) {
  for (uint32_t i = 1; i <= site_count(replay); i++)
    if (replay->sites[i].live > 0)
      tell_count(replay, replay->sites[i].site, time_ns);
  tell_count(replay, NULL, time_ns);
}

static void end_wait(struct replay *replay, struct wait wait) {
  struct replayed *coroutine = wait.coroutine;
  if (coroutine->wait && coroutine->is_selected && replay->is_in_range && replay->is_continuous) {
    wait.end_ns = MAX(wait.end_ns, coroutine->since_ns);
    replay->selected++;
    if (replay->visitor->wait_ended)
      replay->visitor->wait_ended(replay->view, &wait);
  }
  coroutine->wait = 0;
}

// The coroutine of an event, once its last slice is known to be over.
static struct replayed *take_up(struct replay *replay, const struct event *event) {
  const struct site *site = site_of(replay, event);
  struct replayed *coroutine = replay_coroutine(replay, event->id, site);
  struct replay_thread *thread = &replay->threads[coroutine->thread_state];
  if (thread->is_undecided && thread->stack[thread->depth].id == event->id)
    thread_decide(replay, thread);
  if (coroutine->site != site) // Events of it are missing.
    coroutine->wait = 0;
  coroutine->site = site;
  coroutine->label = event->label;
  return coroutine;
}

static struct slice slice_at(struct replayed *coroutine, const struct event *event) {
  return (struct slice){.coroutine = coroutine, .site = coroutine->site, .tid = event->tid};
}

static void on_create(struct replay *replay, struct replay_thread *thread,
                      const struct event *event) {
  struct replayed *coroutine = take_up(replay, event);
  if (thread->depth && thread_top(thread)->id == event->by_id)
    replay_note_creator(replay, coroutine, thread_top(thread)->slice.coroutine);
  count_live(replay, event, 1);
  thread_begin_slice(replay, thread, slice_at(coroutine, event));
}

static void on_resume(struct replay *replay, struct replay_thread *thread,
                      const struct event *event) {
  struct replayed *coroutine = take_up(replay, event);
  struct slice slice = slice_at(coroutine, event);
  bool hops = coroutine->wait && coroutine->tid && coroutine->tid != event->tid;
  replay->sites[event->site].has_hops |= hops;
  if (hops && coroutine->left_a_slice && replay->is_continuous) {
    slice.hop = coroutine->wait;
    slice.hop_from_tid = coroutine->tid;
  }
  replay_note_resume(replay, thread, coroutine, event->by_transfer);
  struct replayed *dropped = replay_dropped_by(replay, coroutine);
  if (dropped)
    end_wait(replay, (struct wait){dropped, event->time_ns, .how = WAIT_CANCELLED});
  end_wait(replay, (struct wait){coroutine, event->time_ns, WAIT_RESUMED, .hops = hops});
  thread_begin_slice(replay, thread, slice);
}

// Names one suspend among all.
static void *suspend_key(uint64_t id, uint32_t site, uint64_t time_ns) {
  return GSIZE_TO_POINTER((id * 0x9e3779b97f4a7c15 + site) * 0xbf58476d1ce4e5b9 + time_ns);
}

static void note_departure(struct replay_thread *thread, struct replayed *coroutine) {
  thread->last.coroutine = coroutine;
  thread->last.id = coroutine->id;
  thread->last.creator_id = coroutine->creator_id;
  thread->last.wait = coroutine->wait;
  thread->last.yielded = coroutine->site->kind == COINSTR_SITE_YIELD;
}

static struct replayed *leaving(struct replay *replay, const struct replay_thread *thread,
                                const struct event *event) {
  const struct running *top = thread_top(thread);
  struct replayed *coroutine = top && top->slice.coroutine->id == event->id
                                   ? top->slice.coroutine
                                   : replay_coroutine(replay, event->id, site_of(replay, event));
  coroutine->site = site_of(replay, event);
  coroutine->label = event->label;
  coroutine->wait = 0;
  return coroutine;
}

static void on_suspend(struct replay *replay, struct replay_thread *thread,
                       const struct event *event) {
  if (replay->late_declines && !replay->is_survey &&
      g_hash_table_contains(replay->late_declines,
                            suspend_key(event->id, event->site, event->time_ns)))
    return;
  struct replayed *coroutine = leaving(replay, thread, event);
  coroutine->left_a_slice = thread_end_slice(replay, thread, event->id, coroutine->site, true);
  coroutine->wait = ++replay->waits;
  coroutine->since_ns = event->time_ns;
  coroutine->tid = event->tid;
  coroutine->thread_state = event->thread_state;
  replay_note_suspend(replay, coroutine, event->awaited_id);
  note_departure(thread, coroutine);
}

// Other coroutines ran inside await_suspend before it declined. The second pass must know that at
// the suspend, to keep the slice open around them.
static void note_late_decline(struct replay *replay, const struct replayed *coroutine) {
  if (!replay->late_declines)
    replay->late_declines = g_hash_table_new(NULL, NULL);
  if (g_hash_table_size(replay->late_declines) < MAX_LATE_DECLINES)
    g_hash_table_add(replay->late_declines,
                     suspend_key(coroutine->id, coroutine->site->index, coroutine->since_ns));
}

static void on_decline(struct replay *replay, struct replay_thread *thread,
                       const struct event *event) {
  if (site_of(replay, event)->kind == COINSTR_SITE_FINAL)
    return;
  if (thread->is_undecided && thread->stack[thread->depth].id == event->id)
    thread_continue_slice(thread);
  thread_decide(replay, thread);
  struct replayed *coroutine = take_up(replay, event);
  if (!thread->depth || thread_top(thread)->id != event->id) {
    if (replay->is_survey && coroutine->wait)
      note_late_decline(replay, coroutine);
    thread_begin_slice(replay, thread, slice_at(coroutine, event));
  }
  coroutine->wait = 0;
}

static void tell_end(struct replay *replay, struct replayed *coroutine) {
  replay_note_end(coroutine);
  if (replay->visitor->coroutine_ended)
    replay->visitor->coroutine_ended(replay->view, coroutine);
}

static void on_finish(struct replay *replay, struct replay_thread *thread,
                      const struct event *event) {
  struct replayed *coroutine = leaving(replay, thread, event);
  thread_end_slice(replay, thread, event->id, coroutine->site, false);
  note_departure(thread, coroutine);
  tell_end(replay, coroutine);
}

static void on_destroy(struct replay *replay, struct replay_thread *thread,
                       const struct event *event) {
  struct replayed *coroutine = take_up(replay, event);
  replay_note_destroy(replay, thread, coroutine);
  end_wait(replay, (struct wait){coroutine, event->time_ns, .how = WAIT_CANCELLED});
  tell_end(replay, coroutine);
  replay_forget(replay, coroutine);
  count_live(replay, event, -1);
}

// Slices that were under way where the thread state's events begin, or go on after a gap.
static void restart_thread(struct replay *replay, struct replay_thread *thread,
                           const struct history *history, const struct event *event) {
  thread_cut_slices(replay, thread, 0);
  thread->now_ns = event->time_ns;
  thread->last.id = thread->last.wait = 0;
  uint32_t depth;
  const struct history_frame *frames = history_stack(history, &depth);
  if (depth && (event->kind == EVENT_CREATE || event->kind == EVENT_RESUME))
    depth--;
  for (uint32_t i = 0; i < depth; i++) {
    const struct site *site = replay->sites[frames[i].site].site;
    struct replayed *coroutine = replay_coroutine(replay, frames[i].id, site);
    coroutine->label = frames[i].label;
    coroutine->wait = 0;
    thread_begin_slice(replay, thread,
                       (struct slice){.coroutine = coroutine, .site = site, .tid = event->tid});
  }
}

static void apply(struct replay *replay, const struct history *history, const struct event *event) {
  struct replay_thread *thread = &replay->threads[event->thread_state];
  if (G_UNLIKELY(event->restarts))
    restart_thread(replay, thread, history, event);
  thread->now_ns = MAX(thread->now_ns, event->time_ns);
  if (event->kind == EVENT_ENTER || !event->id)
    return;
  if (event->kind == EVENT_DECLINE) {
    on_decline(replay, thread, event);
    return;
  }
  thread_decide(replay, thread);
  if (event->kind == EVENT_SUSPEND)
    on_suspend(replay, thread, event);
  else if (event->kind == EVENT_RESUME)
    on_resume(replay, thread, event);
  else if (event->kind == EVENT_CREATE)
    on_create(replay, thread, event);
  else if (event->kind == EVENT_FINISH)
    on_finish(replay, thread, event);
  else
    on_destroy(replay, thread, event);
}

static void become_continuous(struct replay *replay, uint64_t time_ns) {
  replay->is_continuous = true;
  for (struct replay_thread *thread = replay->threads; thread < threads_end(replay); thread++)
    thread_decide(replay, thread);
  replay_restate_waits(replay, time_ns);
  tell_all_counts(replay, time_ns);
}

static void enter_range(struct replay *replay) {
  uint64_t time_ns = replay->span.first_ns;
  replay->is_in_range = true;
  for (struct replay_thread *thread = replay->threads; thread < threads_end(replay); thread++)
    thread_show_slices(replay, thread, time_ns);
  for (unsigned i = 0; i < replay->records->len; i++) {
    struct replayed *coroutine = replay->records->pdata[i];
    coroutine->since_ns = MAX(coroutine->since_ns, time_ns);
  }
  if (replay->is_continuous)
    tell_all_counts(replay, time_ns);
}

static void leave_range(struct replay *replay) {
  uint64_t time_ns = replay->span.end_ns;
  if (!replay->is_in_range && replay->span.first_ns < time_ns)
    enter_range(replay);
  for (struct replay_thread *thread = replay->threads; thread < threads_end(replay); thread++) {
    thread->now_ns = MAX(thread->now_ns, time_ns);
    thread_cut_slices(replay, thread, 0);
  }
  g_autoptr(GPtrArray) suspended = replay_suspended(replay);
  for (unsigned i = 0; i < suspended->len; i++)
    end_wait(replay, (struct wait){suspended->pdata[i], time_ns, .how = WAIT_OPEN});
}

// An idle thread keeps its last block for any length of time, so the oldest events of a history
// that has wrapped have gaps between them. Those end once any thread state goes on to its second
// block.
static bool has_gaps_at_first(const struct replay *replay) {
  return trace_header(replay->trace)->overwritten_events &&
         trace_count(replay->trace, COINSTR_POOL_THREAD_STATES) > 1;
}

static void read_events(struct replay *replay, struct history *history) {
  double gaps_until = has_gaps_at_first(replay) ? history_progress(history) : -1;
  double done = replay->is_survey ? 0 : SURVEY_SHARE;
  double share = replay->is_survey ? SURVEY_SHARE : 1 - SURVEY_SHARE;
  const struct event *event;
  for (uint64_t count = 0; (event = history_next(history)); count++) {
    if (replay->is_survey) {
      replay->span.first_ns = MIN(replay->span.first_ns, event->time_ns);
      replay->span.end_ns = MAX(replay->span.end_ns, event->time_ns);
    } else if (G_UNLIKELY(event->time_ns > replay->span.end_ns)) {
      break;
    } else if (G_UNLIKELY(!replay->is_in_range) && event->time_ns >= replay->span.first_ns) {
      enter_range(replay);
    }
    if (G_UNLIKELY(!replay->is_continuous) && history_progress(history) > gaps_until)
      become_continuous(replay, event->time_ns);
    apply(replay, history, event);
    if (G_UNLIKELY(count % EVENTS_PER_PROGRESS == 0))
      replay->progress(done + share * history_progress(history));
  }
}

static void run_pass(struct replay *replay, const struct replay_visitor *visitor, void *view) {
  g_autoptr(GHashTable) coroutines = replay->coroutines = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) records = replay->records = g_ptr_array_new_with_free_func(g_free);
  g_autofree struct replay_thread *threads = replay->threads =
      g_new0(struct replay_thread, trace_count(replay->trace, COINSTR_POOL_THREAD_STATES) + 1);
  replay->visitor = visitor;
  replay->view = view;
  replay->unused = NULL;
  replay->is_continuous = replay->is_in_range = false;
  // It owns the labels, which the last waits still need.
  g_autoptr(History) history = history_open(replay->trace);
  read_events(replay, history);
  if (!replay->is_survey)
    leave_range(replay);
  for (struct replay_thread *thread = threads; thread < threads_end(replay); thread++)
    g_free(thread->stack);
}

static void note_live(struct replay *replay) {
  for (uint32_t i = 0; i < replay->live->count; i++) {
    struct live_coroutine *coroutine = &replay->live->coroutines[i];
    replay->sites[coroutine->function->index].live++;
    replay->live_count++;
    if (!coroutine->awaited)
      continue;
    if (!replay->last_waiters)
      replay->last_waiters = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(replay->last_waiters, GSIZE_TO_POINTER(coroutine->id), coroutine);
  }
}

struct replay *replay_new(const struct live *live, const struct selection *selection,
                          void (*progress)(double fraction)) {
  struct replay *replay = g_new(struct replay, 1);
  uint64_t now_ns = trace_now(live->trace);
  *replay = (struct replay){.trace = live->trace,
                            .live = live,
                            .selection = *selection,
                            .progress = progress,
                            .span = {now_ns, now_ns},
                            .is_survey = true};
  replay->sites = g_new0(struct site_facts, site_count(replay) + 1);
  for (uint32_t i = 0; i <= site_count(replay); i++) {
    const struct site *site = replay->sites[i].site = trace_site(replay->trace, i);
    replay->sites[i].matches = site == site->entry && site_matches(site, selection->text);
  }
  note_live(replay);
  run_pass(replay, &(struct replay_visitor){0}, NULL);
  replay->is_survey = false;
  replay->span.first_ns = MAX(replay->span.first_ns, selection->from_ns);
  replay->span.end_ns = MIN(replay->span.end_ns, selection->to_ns);
  return replay;
}

void replay_free(struct replay *replay) {
  if (!replay)
    return;
  g_clear_pointer(&replay->late_declines, g_hash_table_unref);
  g_clear_pointer(&replay->last_waiters, g_hash_table_unref);
  g_free(replay->sites);
  g_free(replay);
}

struct replay_span replay_span(const struct replay *replay) {
  return (struct replay_span){MIN(replay->span.first_ns, replay->span.end_ns), replay->span.end_ns};
}

uint64_t replay_run(struct replay *replay, const struct replay_visitor *visitor, void *view) {
  run_pass(replay, visitor, view);
  return replay->selected;
}
