// A span is written once it, or one nested in it, has ended: only then is its awaiter known.
#include "export/perfetto_awaits.h"

#include "export/export.h"

struct span {
  uint64_t wait;
  uint64_t tenant_id; // The one coroutine whose spans nest in it.
};

struct await_track {
  uint64_t uuid;
  uint64_t now_ns; // Of its last event.
  struct span *open;
  uint32_t depth;
  uint32_t capacity;
  GList link; // In the idle ones of its function.
  GQueue *idle;
};

struct awaits {
  struct packets *packets;
  GPtrArray *tracks;
  GQueue *idle; // By function; the longest idle first.
};

static struct await_place *place_of(struct replayed *coroutine) {
  return (struct await_place *)coroutine->view_state;
}

struct awaits *awaits_new(struct packets *packets, struct trace *trace) {
  struct awaits *awaits = g_new(struct awaits, 1);
  *awaits = (struct awaits){packets, g_ptr_array_new_with_free_func(g_free),
                            g_new0(GQueue, trace_count(trace, COINSTR_POOL_SITES) + 1)};
  return awaits;
}

// Spans further in end too: their awaiter gave up on them, or their own end is missing.
static void end_spans(struct awaits *awaits, struct await_track *track, uint32_t depth,
                      const char *how) {
  for (; track->depth > depth; track->depth--)
    packets_write_event(
        awaits->packets,
        &(struct track_event){
            .type = PERFETTO__TRACK_EVENT__TYPE__SLICE_END,
            .time_ns = track->now_ns,
            .track = track->uuid,
            .arguments = {{ARGUMENT_END, .text = track->depth == depth + 1 ? how : "cut off"}}});
}

void awaits_close(struct awaits *awaits) {
  for (unsigned i = 0; i < awaits->tracks->len; i++) {
    struct await_track *track = awaits->tracks->pdata[i];
    end_spans(awaits, track, 0, "cut off");
    g_free(track->open);
  }
  g_ptr_array_unref(awaits->tracks);
  g_free(awaits->idle);
  g_free(awaits);
}

static struct await_track *take_track(struct awaits *awaits, const struct replayed *coroutine) {
  GQueue *idle = &awaits->idle[coroutine->site->entry->index];
  const struct await_track *oldest = g_queue_peek_head(idle);
  if (oldest && oldest->now_ns <= coroutine->since_ns)
    return g_queue_pop_head_link(idle)->data;
  g_autofree char *name = g_strdup_printf("Awaits: %s", export_name(coroutine->site->function));
  struct await_track *track = g_new(struct await_track, 1);
  *track = (struct await_track){
      .uuid = packets_new_track(awaits->packets, name, false), .link.data = track, .idle = idle};
  g_ptr_array_add(awaits->tracks, track);
  return track;
}

void awaits_release(struct awaits *awaits, struct replayed *coroutine) {
  struct await_track *track = g_steal_pointer(&place_of(coroutine)->own);
  if (!track)
    return;
  end_spans(awaits, track, 0, "cut off");
  g_queue_push_tail_link(track->idle, &track->link);
}

static struct span *open_span_of(struct replayed *coroutine) {
  const struct await_place *place = place_of(coroutine);
  bool is_open = place->track && place->depth < place->track->depth &&
                 place->track->open[place->depth].wait == coroutine->wait;
  return is_open ? &place->track->open[place->depth] : NULL;
}

static void write_begin(struct awaits *awaits, struct await_track *track,
                        const struct replayed *coroutine) {
  if (track->depth == track->capacity)
    track->open = g_renew(struct span, track->open, track->capacity = 2 * track->capacity + 1);
  track->open[track->depth++] = (struct span){.wait = coroutine->wait};
  // One that started at once has waited since before its awaiter did, and is drawn from then.
  track->now_ns = MAX(track->now_ns, coroutine->since_ns);
  const struct site_iids *iids = packets_site(awaits->packets, coroutine->site);
  packets_write_event(
      awaits->packets,
      &(struct track_event){
          .type = PERFETTO__TRACK_EVENT__TYPE__SLICE_BEGIN,
          .category = CATEGORY_WAIT,
          .time_ns = track->now_ns,
          .track = track->uuid,
          .name_iid = iids->wait,
          .location_iid = iids->location,
          .arguments = {{ARGUMENT_ID, .number = coroutine->id},
                        {ARGUMENT_AWAITER, .text_iid = iids->awaiter},
                        {ARGUMENT_LABEL, .text = coroutine->label},
                        {ARGUMENT_EARLIER_NS, .number = track->now_ns - coroutine->since_ns}}});
}

static bool is_user_code(struct awaits *awaits, const struct replayed *coroutine) {
  return packets_site(awaits->packets, coroutine->site)->is_user_code;
}

// A track is named after the user's outermost coroutine, and not the library's that launched it.
static struct replayed *shown_awaiter(struct awaits *awaits, const struct replayed *coroutine) {
  struct replayed *awaiter = replayed_awaiter(coroutine);
  if (!awaiter || !awaiter->is_selected)
    return NULL;
  if (!is_user_code(awaits, coroutine))
    return awaiter;
  const struct replayed *outer = awaiter;
  for (unsigned i = 0; outer && i < REPLAY_MAX_DEPTH; i++, outer = replayed_awaiter(outer))
    if (is_user_code(awaits, outer))
      return awaiter;
  return NULL;
}

static struct span *begin_span(struct awaits *awaits, struct replayed *coroutine,
                               unsigned nesting) {
  struct span *span = open_span_of(coroutine);
  if (span)
    return span;
  struct await_place *place = place_of(coroutine);
  struct replayed *awaiter = shown_awaiter(awaits, coroutine);
  struct span *outer =
      awaiter && nesting < REPLAY_MAX_DEPTH ? begin_span(awaits, awaiter, nesting + 1) : NULL;
  if (outer && (!outer->tenant_id || outer->tenant_id == coroutine->id) &&
      place_of(awaiter)->depth + 1 < REPLAY_MAX_DEPTH) {
    outer->tenant_id = coroutine->id;
    place->track = place_of(awaiter)->track;
    place->depth = place_of(awaiter)->depth + 1;
  } else {
    place->track = place->own = place->own ? place->own : take_track(awaits, coroutine);
    place->depth = 0;
  }
  end_spans(awaits, place->track, place->depth, "cut off");
  write_begin(awaits, place->track, coroutine);
  return &place->track->open[place->depth];
}

void awaits_add(struct awaits *awaits, const struct wait *wait) {
  static const char *const endings[] = {
      [WAIT_RESUMED] = NULL, [WAIT_CANCELLED] = "destroyed", [WAIT_OPEN] = "still waiting"};
  struct replayed *coroutine = wait->coroutine;
  // The start of a task that is awaited says nothing that its first slice does not.
  if (coroutine->site->kind == COINSTR_SITE_INITIAL && wait->how == WAIT_RESUMED &&
      replayed_awaiter(coroutine))
    return;
  begin_span(awaits, coroutine, 0);
  const struct await_place *place = place_of(coroutine);
  place->track->now_ns = MAX(place->track->now_ns, wait->end_ns);
  end_spans(awaits, place->track, place->depth, endings[wait->how]);
}
