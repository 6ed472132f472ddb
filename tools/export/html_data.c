#include "export/html_data.h"

#include "export/export.h"
#include "model/pools.h"
#include "reader/names.h"
#include "support/text.h"
#include "views/common.h"
#include "views/stack_text.h"

enum {
  BUCKETS_PER_OCTAVE = 8,
  MAX_MOMENTS = 16,
  MAX_STACK_LINES = 32,
  LEAST_STACK_SHARE = 20000, // A stack with less than this part of all waiting is not drawn.
};

// Entry i counts the intervals from 2^(firstOctave + i) ns up; the trace's first is for 0 to 7 ns.
static void write_times(struct json_writer *json, const struct times *times) {
  uint64_t octaves[COINSTR_BUCKET_COUNT / BUCKETS_PER_OCTAVE] = {0};
  unsigned first = G_N_ELEMENTS(octaves), end = 0;
  for (unsigned bucket = 0; times->count && bucket < COINSTR_BUCKET_COUNT; bucket++) {
    if (!times->buckets[bucket])
      continue;
    octaves[bucket / BUCKETS_PER_OCTAVE] += times->buckets[bucket];
    first = MIN(first, bucket / BUCKETS_PER_OCTAVE);
    end = bucket / BUCKETS_PER_OCTAVE + 1;
  }
  json_uint(json, "count", times->count);
  json_times(json, "ns", times);
  json_uint(json, "firstOctave", first + 2);
  json_begin_array(json, "octaves");
  for (unsigned octave = first; octave < end; octave++)
    json_uint(json, NULL, octaves[octave]);
  json_end_array(json);
}

static void write_counts(struct json_writer *json, const struct coroutine_counts *counts) {
  json_uint(json, "created", counts->created);
  json_uint(json, "finished", counts->finished);
  json_uint(json, "cancelled", counts->cancelled);
  json_uint(json, "live", counts->live);
}

static void write_functions(struct json_writer *json, struct places *places,
                            const GPtrArray *functions) {
  json_begin_array(json, "functions");
  for (unsigned i = 0; i < functions->len; i++) {
    const struct function_totals *function = functions->pdata[i];
    json_begin_object(json, NULL);
    json_uint(json, "place", place_number(places, &function->site));
    write_counts(json, &function->coroutines);
    json_uint(json, "frameBytes", function->site.frame_bytes);
    json_uint(json, "liveBytes", function->live_bytes);
    json_uint(json, "longestOpenNs", function->longest_running_ns);
    write_times(json, &function->run);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_sites(struct json_writer *json, struct places *places, const GPtrArray *sites) {
  json_begin_array(json, "sites");
  for (unsigned i = 0; i < sites->len; i++) {
    const struct site_totals *site = sites->pdata[i];
    if (!site->suspended.count && !site->waiting && !site->declined)
      continue;
    json_begin_object(json, NULL);
    json_uint(json, "place", place_number(places, &site->site));
    json_uint(json, "declined", site->declined);
    json_uint(json, "hops", site->hops);
    json_uint(json, "waiting", site->waiting);
    json_uint(json, "longestOpenNs", site->longest_waiting_ns);
    write_times(json, &site->suspended);
    json_end_object(json);
  }
  json_end_array(json);
}

// Threads of several processes are known by name alone.
static const char *thread_title(const struct totals *totals, const char *name, uint32_t tid) {
  return text_safe(totals->traces == 1 ? describe_thread(name, tid) : *name ? name : "unnamed");
}

static void free_times(void *times) {
  times_clear(times);
  g_free(times);
}

static void write_threads(struct json_writer *json, const struct totals *totals) {
  g_autoptr(GHashTable) by_title = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_times);
  for (unsigned i = 0; i < totals->threads->len; i++) {
    const struct thread_totals *thread = totals->threads->pdata[i];
    const char *title = thread_title(totals, thread->name, thread->tid);
    if (!g_hash_table_contains(by_title, title))
      g_hash_table_insert(by_title, (char *)title, g_new0(struct times, 1));
    times_add(g_hash_table_lookup(by_title, title), &thread->run);
  }
  json_begin_array(json, "threads");
  GHashTableIter each;
  g_hash_table_iter_init(&each, by_title);
  for (void *title, *times; g_hash_table_iter_next(&each, &title, &times);) {
    json_begin_object(json, NULL);
    json_string(json, "name", title);
    write_times(json, times);
    json_end_object(json);
  }
  json_end_array(json);
}

struct route {
  uint32_t place;
  const char *from; // Both interned.
  const char *to;
  uint64_t hops;
  bool leaves_pool;
};

static int compare_routes(const void *left, const void *right) {
  const struct route *a = left, *b = right;
  if (a->place != b->place)
    return a->place < b->place ? -1 : 1;
  return a->from != b->from ? strcmp(a->from, b->from) : strcmp(a->to, b->to);
}

static void write_routes(struct json_writer *json, struct places *places,
                         const struct totals *totals) {
  unsigned count = totals->routes->len;
  g_autofree struct route *routes = g_new(struct route, count + 1);
  for (unsigned i = 0; i < count; i++) {
    const struct route_totals *route = totals->routes->pdata[i];
    routes[i] = (struct route){place_number(places, &route->site->site),
                               text_intern(thread_title(totals, route->from_name, route->from_tid)),
                               text_intern(thread_title(totals, route->to_name, route->to_tid)),
                               route->hops, route_leaves_pool(route)};
  }
  qsort(routes, count, sizeof *routes, compare_routes);
  json_begin_array(json, "routes");
  for (unsigned i = 0; i < count; i++) {
    if (i + 1 < count && compare_routes(&routes[i], &routes[i + 1]) == 0) {
      routes[i + 1].hops += routes[i].hops;
      continue;
    }
    json_begin_array(json, NULL);
    json_uint(json, NULL, routes[i].place);
    json_string(json, NULL, routes[i].from);
    json_string(json, NULL, routes[i].to);
    json_uint(json, NULL, routes[i].hops);
    json_bool(json, NULL, routes[i].leaves_pool);
    json_end_array(json);
  }
  json_end_array(json);
}

void page_write_totals(struct json_writer *json, struct places *places,
                       const struct totals *totals) {
  json_uint(json, "traces", totals->traces);
  write_counts(json, &totals->coroutines);
  json_uint(json, "events", totals->history.events);
  json_uint(json, "overwritten", totals->history.overwritten);
  g_auto(GStrv) losses = losses_describe(&totals->losses);
  json_begin_array(json, "losses");
  for (char **line = losses; *line; line++)
    json_string(json, NULL, *line);
  json_end_array(json);
  write_functions(json, places, totals->functions);
  write_sites(json, places, totals->sites);
  write_threads(json, totals);
  write_routes(json, places, totals);
}

static void write_site_members(struct json_writer *json, const struct site *site) {
  json_string(json, "name", export_name(site->function));
  json_string(json, "location", text_safe(site_location(site)));
}

static void write_finding_stacks(struct json_writer *json, const struct finding *finding) {
  json_begin_array(json, "stack");
  const struct stack_frame *frame = finding->stack ? stack_unfolded(finding->stack) : NULL;
  for (unsigned i = 0; frame && i < MAX_STACK_LINES; i++, frame = stack_next_unfolded(frame)) {
    json_begin_object(json, NULL);
    write_site_members(json, frame->site);
    json_end_object(json);
  }
  json_end_array(json);
  json_begin_array(json, "nativeStack");
  const GArray *frames = finding->call.frames;
  for (unsigned i = 0; frames && i < MIN(frames->len, MAX_STACK_LINES); i++) {
    const struct native_frame *native = &g_array_index(frames, struct native_frame, i);
    if (i > 0 && !native_is_user_code(native))
      continue;
    g_autofree char *text = describe_native_frame(native);
    json_string(json, NULL, text_safe(text));
  }
  json_end_array(json);
}

static void write_finding(struct json_writer *json, const struct finding *finding) {
  json_string(json, "kind", finding_kind_name(finding->kind));
  write_site_members(json, &finding->site);
  json_string(json, "message", text_safe(finding->message));
  json_string(json, "advice", finding->advice);
  write_finding_stacks(json, finding);
  json_begin_array(json, "moments");
  for (unsigned i = 0; i < MIN(finding->moments->len, MAX_MOMENTS); i++) {
    const struct finding_moment *moment =
        &g_array_index(finding->moments, struct finding_moment, i);
    json_begin_object(json, NULL);
    json_uint(json, "pid", moment->pid);
    json_uint(json, "tid", moment->tid);
    json_uint(json, "id", moment->id);
    json_uint(json, "endedNs", moment->ended_ns);
    json_uint(json, "ns", moment->ns);
    json_end_object(json);
  }
  json_end_array(json);
}

void page_write_findings(struct json_writer *json, const GPtrArray *findings) {
  json_begin_array(json, "findings");
  for (unsigned i = 0; i < findings->len; i++) {
    json_begin_object(json, NULL);
    write_finding(json, findings->pdata[i]);
    json_end_object(json);
  }
  json_end_array(json);
}

// Each is [its number, its outer frame's, its place, the waiting in it and further in].
void page_write_stacks(struct json_writer *json, struct places *places,
                       const struct profile *profile) {
  uint64_t total_ns = 0;
  for (unsigned i = 0; i < profile->frames->len; i++) {
    const struct profile_frame *frame = profile->frames->pdata[i];
    total_ns += frame->outer ? 0 : frame->waiting_ns;
  }
  json_begin_array(json, "stacks");
  for (unsigned i = 0; i < profile->frames->len; i++) {
    const struct profile_frame *frame = profile->frames->pdata[i];
    if (frame->waiting_ns <= total_ns / LEAST_STACK_SHARE)
      continue;
    json_begin_array(json, NULL);
    json_uint(json, NULL, frame->index + 1);
    json_uint(json, NULL, frame->outer ? frame->outer->index + 1 : 0);
    json_uint(json, NULL, place_number(places, frame->site));
    json_uint(json, NULL, frame->waiting_ns);
    json_end_array(json);
  }
  json_end_array(json);
}
