#include "commands/command.h"
#include "reader/history.h"
#include "reader/names.h"
#include "support/text.h"
#include "support/units.h"
#include "views/common.h"

#include <inttypes.h>
#include <string.h>

static gboolean as_json;
static char *id_text, *filter, *wanted_label;

static const GOptionEntry options[] = {
    {"id", 0, 0, G_OPTION_ARG_FILENAME, &id_text, "Tell the life of one coroutine", "N"},
    {"filter", 'f', 0, G_OPTION_ARG_FILENAME, &filter,
     "Keep events whose function, file or awaiter has TEXT", "TEXT"},
    {"label", 0, 0, G_OPTION_ARG_FILENAME, &wanted_label,
     "Keep events of coroutines whose label has TEXT", "TEXT"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Write JSON Lines, for programs", NULL},
    {0}};

// What is worked out once for each site.
struct site_view {
  const struct site *site;
  const char *name; // Short and terminal-safe, as is the location.
  const char *location;
  bool matches;
};

struct listing {
  struct trace *trace;
  struct history *history;
  struct site_view *sites;
  uint32_t *popped_sites; // By thread state.
  uint64_t id;
  uint64_t printed;
  struct event last_suspend; // With --id.
};

static const struct site_view *view_of(struct listing *listing, uint32_t index) {
  struct site_view *view = &listing->sites[index];
  if (!view->site) {
    const struct site *site = trace_site(listing->trace, index);
    *view = (struct site_view){site, text_safe(short_name(site->function)),
                               text_safe(site_location(site)), site_matches(site, filter)};
  }
  return view;
}

// The function that an ENTER event entered, in the shape of a site.
static struct site entered_function(struct trace *trace, const struct event *event) {
  struct coinstr_guard_record guard = {0};
  trace_copy(trace, COINSTR_POOL_GUARDS, event->guard, &guard);
  return (struct site){.function = trace_text(trace, guard.function),
                       .file = trace_text(trace, guard.file),
                       .awaiter = "",
                       .line = guard.line};
}

static void write_json_details(struct listing *listing, struct json_writer *json,
                               const struct event *event) {
  static const char *const by_keys[EVENT_ENTER + 1] = {[EVENT_CREATE] = "created_by",
                                                       [EVENT_RESUME] = "resumed_by",
                                                       [EVENT_DESTROY] = "destroyed_by"};
  if (by_keys[event->kind])
    json_id(json, by_keys[event->kind], event->by_id);
  if (event->kind == EVENT_RESUME)
    json_bool(json, "transfer", event->by_transfer);
  if (event->kind == EVENT_SUSPEND)
    json_id(json, "awaits", event->awaited_id);
  if (event->call_site) {
    json_begin_object(json, "call");
    json_site_members(json, view_of(listing, event->call_site)->site);
    json_end_object(json);
  }
}

static void write_json(struct listing *listing, const struct event *event) {
  const struct site *site = view_of(listing, event->site)->site;
  struct json_writer json = {.out = stdout};
  json_begin_object(&json, NULL);
  json_uint(&json, "time_ns", event->time_ns);
  json_uint(&json, "tid", event->tid);
  json_uint(&json, "id", event->id);
  json_string(&json, "event", event_kind_name(event->kind));
  if (event->kind == EVENT_ENTER) {
    struct site entered = entered_function(listing->trace, event);
    json_site_members(&json, &entered);
    json_string(&json, "coroutine", site->function);
  } else {
    json_site_members(&json, site);
    json_uint(&json, "column", site->column);
    json_string(&json, "kind", site_kind_name(site->kind));
  }
  json_uint(&json, "depth", event->depth);
  json_string(&json, "label", event->label);
  write_json_details(listing, &json, event);
  json_end_object(&json);
}

static uint32_t site_of_cause(struct listing *listing, const struct event *event) {
  if (event->by_transfer)
    return listing->popped_sites[event->thread_state];
  uint32_t depth;
  const struct history_frame *stack = history_stack(listing->history, &depth);
  return event->depth && event->depth <= depth ? stack[event->depth - 1].site : 0;
}

static void print_cause(struct listing *listing, const struct event *event) {
  if (event->by_id)
    printf(", %s #%" PRIu64 " %s", event->by_transfer ? "by transfer from" : "by", event->by_id,
           view_of(listing, site_of_cause(listing, event))->name);
  else if (listing->id && !event->call_site && event->kind == EVENT_CREATE)
    fputs(", by code outside any coroutine", stdout);
  if (event->call_site) {
    const struct site_view *call = view_of(listing, event->call_site);
    printf(", called from %s%s%s", call->name, call->site->line ? " " : "",
           call->site->line ? call->location : "");
  }
}

static void print_details(struct listing *listing, const struct event *event) {
  const struct event *suspend = &listing->last_suspend;
  const char *awaiter = view_of(listing, event->site)->site->awaiter;
  if (listing->id && event->kind == EVENT_SUSPEND && *awaiter)
    printf(", on %s", text_safe(short_name(awaiter)));
  if (event->kind == EVENT_RESUME && suspend->id && suspend->site == event->site)
    printf(", after %s%s", format_duration(event->time_ns - suspend->time_ns).text,
           suspend->tid != event->tid ? " and a hop" : "");
  if (event->awaited_id)
    printf(", awaits #%" PRIu64, event->awaited_id);
  print_cause(listing, event);
  if (event->label)
    printf(" %s[%s]%s", style_code(STYLE_CYAN), text_safe(event->label), style_code(STYLE_PLAIN));
}

static void print_text(struct listing *listing, const struct event *event) {
  if (listing->printed == 0)
    printf("%s%14s  %-15s %7s %8s  %-7s  %s%s\n", style_code(STYLE_DIM), "seconds", "thread", "tid",
           "id", "event", "where", style_code(STYLE_PLAIN));
  struct site_view view = *view_of(listing, event->site);
  if (event->kind == EVENT_ENTER) {
    struct site entered = entered_function(listing->trace, event);
    view.name = text_safe(short_name(entered.function));
    view.location = text_safe(site_location(&entered));
  }
  int indent = listing->id ? 0 : 2 * (int)MIN(event->depth, 16);
  printf("%4" PRIu64 ".%09" PRIu64 "  %-15s %7u %8" PRIu64 "  %-7s  %*s%s%s%s",
         event->time_ns / 1000000000, event->time_ns % 1000000000,
         text_safe(trace_thread_name(listing->trace, event->tid)), event->tid, event->id,
         event_kind_name(event->kind), indent, "", view.name, *view.location ? " " : "",
         view.location);
  print_details(listing, event);
  putchar('\n');
}

static bool is_wanted(struct listing *listing, const struct event *event) {
  return (!listing->id || event->id == listing->id) && view_of(listing, event->site)->matches &&
         (!wanted_label || (event->label && strstr(event->label, wanted_label)));
}

static void list_events(struct listing *listing) {
  for (const struct event *event; (event = history_next(listing->history));) {
    if (is_wanted(listing, event)) {
      (as_json ? write_json : print_text)(listing, event);
      listing->printed++;
      if (ferror_unlocked(stdout))
        return;
    }
    if (event->kind == EVENT_SUSPEND || event->kind == EVENT_FINISH)
      listing->popped_sites[event->thread_state] = event->site;
    if (event->kind == EVENT_SUSPEND && event->id == listing->id)
      listing->last_suspend = *event;
  }
}

static void tell_what_is_missing(const struct listing *listing) {
  uint64_t overwritten = history_count(listing->trace).overwritten;
  uint64_t skipped = history_skipped(listing->history);
  fflush(stdout);
  if (trace_header(listing->trace)->history_bytes == 0)
    print_notice("this trace has no history: it was recorded with history=0");
  else if (listing->id && !listing->printed)
    print_notice("the history has no event of coroutine %" PRIu64, listing->id);
  if (overwritten && trace_header(listing->trace)->history_bytes)
    print_notice(
        "%s older events were overwritten: 'coinstr record' or the history option keeps more",
        format_count(overwritten).text);
  if (skipped)
    print_notice("%s event%s could not be read: damaged, or overwritten meanwhile",
                 format_count(skipped).text, plural(skipped));
  struct losses losses = {0};
  losses_add(&losses, listing->trace);
  print_losses(stderr, &losses);
}

static int run(char **operands, GError **error) {
  uint64_t id = 0;
  if (id_text && !parse_id(id_text, &id, error))
    return EXIT_ERROR;
  g_autoptr(Trace) trace = trace_open(operands[0], error);
  if (!trace)
    return EXIT_ERROR;
  g_autoptr(History) history = history_open(trace);
  g_autofree struct site_view *sites =
      g_new0(struct site_view, trace_count(trace, COINSTR_POOL_SITES) + 1);
  g_autofree uint32_t *popped_sites =
      g_new0(uint32_t, trace_count(trace, COINSTR_POOL_THREAD_STATES) + 1);
  struct listing listing = {
      .trace = trace, .history = history, .sites = sites, .popped_sites = popped_sites, .id = id};
  list_events(&listing);
  tell_what_is_missing(&listing);
  return 0;
}

REGISTER_COMMAND(
        .name = "events", .operands = "TRACE", .min_operands = 1, .max_operands = 1,
        .summary = "List the history in time order",
        .details =
            "Each line is one create, suspend, resume, decline, finish or destroy, with who\n"
            "caused it. A coroutine that runs inside another's slice is indented.",
        .examples = "  coinstr events app.trace | less\n"
                    "  coinstr events --id 17 app.trace\n"
                    "  coinstr events --json --label 'GET /cart' 4242 | jq .function\n",
        .options = options, .run = run)
