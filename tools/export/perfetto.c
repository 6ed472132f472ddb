// Slices on their threads' tracks, hops as flows, counters, findings and losses.
#include "export/export.h"
#include "export/perfetto_awaits.h"
#include "views/common.h"

enum { FLOW_PROCESS_SHIFT = 44 };

struct perfetto {
  struct export *export;
  struct packets *packets;
  // Of the present process.
  struct awaits *awaits;
  uint64_t first_flow;
  uint64_t *counters; // By function, with that of all of them last.
  uint32_t site_count;
};

static void begin_slice(void *view, const struct slice *slice) {
  struct perfetto *perfetto = view;
  const struct site_iids *iids = packets_site(perfetto->packets, slice->site);
  packets_write_event(
      perfetto->packets,
      &(struct track_event){.type = PERFETTO__TRACK_EVENT__TYPE__SLICE_BEGIN,
                            .category = CATEGORY_SLICE,
                            .time_ns = slice->start_ns,
                            .track = packets_thread_track(perfetto->packets, slice->tid),
                            .name_iid = iids->function,
                            .location_iid = iids->location,
                            .flow_in = slice->hop ? perfetto->first_flow + slice->hop : 0,
                            .arguments = {{ARGUMENT_ID, .number = slice->coroutine->id}}});
}

// Whether the coroutine will hop is not yet known. A flow that nothing takes up is not drawn.
static void end_slice(void *view, const struct slice *slice) {
  struct perfetto *perfetto = view;
  uint32_t until = slice->end_site ? packets_site(perfetto->packets, slice->end_site)->place : 0;
  packets_write_event(
      perfetto->packets,
      &(struct track_event){
          .type = PERFETTO__TRACK_EVENT__TYPE__SLICE_END,
          .time_ns = slice->end_ns,
          .track = packets_thread_track(perfetto->packets, slice->tid),
          .flow_out = slice->may_hop ? perfetto->first_flow + slice->coroutine->wait : 0,
          .arguments = {{ARGUMENT_UNTIL, .text_iid = until},
                        {ARGUMENT_LABEL, .text = slice->coroutine->label},
                        {ARGUMENT_END, .text = slice->end_site ? NULL : "cut off"}}});
}

static void end_wait(void *view, const struct wait *wait) {
  awaits_add(((struct perfetto *)view)->awaits, wait);
}

static void end_coroutine(void *view, struct replayed *coroutine) {
  awaits_release(((struct perfetto *)view)->awaits, coroutine);
}

static void count_live(void *view, const struct site *function, uint64_t time_ns, uint64_t count) {
  struct perfetto *perfetto = view;
  uint64_t *track = &perfetto->counters[function ? function->index : perfetto->site_count + 1];
  if (G_UNLIKELY(!*track)) {
    g_autofree char *name = function ? g_strdup_printf("Live: %s", export_name(function->function))
                                     : g_strdup("Live coroutines");
    *track = packets_new_track(perfetto->packets, name, true);
  }
  packets_write_event(perfetto->packets,
                      &(struct track_event){.type = PERFETTO__TRACK_EVENT__TYPE__COUNTER,
                                            .time_ns = time_ns,
                                            .track = *track,
                                            .count = count});
}

static void write_marker(struct perfetto *perfetto, uint64_t *track, struct track_event event) {
  const struct selection *selection = &perfetto->export->selection;
  if (event.time_ns < selection->from_ns || event.time_ns > selection->to_ns)
    return;
  if (!*track)
    *track = packets_new_track(perfetto->packets,
                               event.category == CATEGORY_FINDING ? "Findings" : "Losses", false);
  event.type = PERFETTO__TRACK_EVENT__TYPE__INSTANT;
  event.track = *track;
  packets_write_event(perfetto->packets, &event);
}

static void write_finding(struct perfetto *perfetto, uint64_t *track, const struct finding *finding,
                          uint64_t end_ns) {
  g_autofree char *name = g_strdup_printf("%s: %s", finding_kind_name(finding->kind),
                                          export_name(finding->site.function));
  struct track_event marker = {.category = CATEGORY_FINDING,
                               .time_ns = end_ns,
                               .name = name,
                               .arguments = {{ARGUMENT_MESSAGE, .text = finding->message}}};
  if (finding->moments->len == 0)
    write_marker(perfetto, track, marker);
  for (unsigned i = 0; i < finding->moments->len; i++) {
    const struct finding_moment *moment =
        &g_array_index(finding->moments, struct finding_moment, i);
    marker.time_ns = moment->ended_ns;
    marker.arguments[1] = (struct argument){ARGUMENT_ID, .number = moment->id};
    marker.arguments[2] = (struct argument){
        ARGUMENT_THREAD, .text = describe_thread(moment->thread_name, moment->tid)};
    write_marker(perfetto, track, marker);
  }
}

static void write_findings(struct perfetto *perfetto, const struct export_input *input) {
  g_autoptr(Findings) findings = findings_new(FINDINGS_FULL);
  findings_add(findings, input->source);
  const GPtrArray *list = findings_list(findings);
  uint64_t track = 0;
  for (unsigned i = 0; i < list->len; i++)
    write_finding(perfetto, &track, list->pdata[i], trace_now(input->trace));
}

static void write_losses(struct perfetto *perfetto, const struct export_input *input) {
  struct losses losses = {0};
  losses_add(&losses, input->trace);
  g_auto(GStrv) lines = export_describe_gaps(&losses, history_count(input->trace).overwritten);
  uint64_t track = 0;
  uint64_t time_ns = MAX(replay_span(input->replay).first_ns, perfetto->export->selection.from_ns);
  for (char **line = lines; *line; line++)
    write_marker(
        perfetto, &track,
        (struct track_event){.category = CATEGORY_LOSS, .time_ns = time_ns, .name = *line});
}

static void add(void *writer, const struct export_input *input) {
  static const struct replay_visitor visitor = {
      sizeof(struct await_place), begin_slice, end_slice, end_wait, end_coroutine, count_live};
  struct perfetto *perfetto = writer;
  packets_begin_process(perfetto->packets, input->trace);
  perfetto->first_flow = (uint64_t)perfetto->export->totals->traces << FLOW_PROCESS_SHIFT;
  perfetto->site_count = trace_count(input->trace, COINSTR_POOL_SITES);
  g_autofree uint64_t *counters = perfetto->counters = g_new0(uint64_t, perfetto->site_count + 2);
  perfetto->awaits = awaits_new(perfetto->packets, input->trace);
  perfetto->export->selected += replay_run(input->replay, &visitor, perfetto);
  awaits_close(perfetto->awaits);
  write_findings(perfetto, input);
  write_losses(perfetto, input);
}

static void *open_writer(struct export *export) {
  struct perfetto perfetto = {.export = export, .packets = packets_new(export->out)};
  return g_memdup2(&perfetto, sizeof perfetto);
}

static void finish(void *writer) {
  packets_flush(((struct perfetto *)writer)->packets);
}

static void free_writer(void *writer) {
  packets_free(((struct perfetto *)writer)->packets);
  g_free(writer);
}

const struct export_format perfetto_format = {
    .name = "perfetto",
    .extensions = {".pftrace", ".perfetto-trace", ".perfetto"},
    .is_binary = true,
    .reads_history = true,
    .open = open_writer,
    .add = add,
    .finish = finish,
    .free = free_writer};
