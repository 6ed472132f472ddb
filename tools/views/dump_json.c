#include "native/frames_json.h"
#include "reader/names.h"
#include "views/common.h"
#include "views/dump.h"

// Many stacks can share one deep trunk, which would make the output quadratic.
enum { MAX_STACK_FRAMES = 256 };

static void write_awaits(struct json_writer *json, const char *key,
                         const struct live_coroutine *waiter, bool only_guesses) {
  json_begin_array(json, key);
  FOR_EACH_AWAITED (awaited, waiter) {
    if (!only_guesses || live_edge_is_guess(waiter, awaited))
      json_uint(json, NULL, awaited->id);
  }
  json_end_array(json);
}

static void write_native_members(struct json_writer *json, const struct dump *dump,
                                 const struct live_coroutine *coroutine,
                                 const struct activity *activity) {
  const GArray *creation =
      symbols_of_creation(dump->symbols, coroutine->origin, coroutine->function);
  json_native_frame(json, "created_at", creation->len ? (const void *)creation->data : NULL);
  if (has_creation_stack(dump, coroutine))
    json_native_stack(json, "creation_stack", creation);
  json_string(json, "blocked_in", activity ? activity->syscall : NULL);
  if (activity && activity->native_stack) {
    json_native_stack(json, "native_stack", activity->native_stack);
  } else if (coroutine->is_fiber && coroutine->words[0]) {
    g_autoptr(GArray) frames = fiber_stack(dump->live, dump->symbols, coroutine);
    json_native_stack(json, "native_stack", frames);
  }
}

static bool write_coroutine(const struct dump *dump, const struct live_coroutine *coroutine,
                            const struct activity *activity, void *json) {
  const struct site *site = coroutine->site->kind ? coroutine->site : coroutine->function;
  json_begin_object(json, NULL);
  json_uint(json, "id", coroutine->id);
  json_site_members(json, site);
  json_string(json, "state", state_name(coroutine->state));
  json_string(json, "kind", site_kind_name(site->kind));
  json_string(json, "awaiter", site->awaiter);
  json_string(json, "label", coroutine->label);
  json_uint(json, "tid", coroutine->tid);
  json_uint(json, "for_ns", trace_age(dump->live->trace, coroutine->since_ns));
  json_uint(json, "age_ns", trace_age(dump->live->trace, coroutine->born_ns));
  json_uint(json, "frame_bytes", coroutine->function->frame_bytes);
  json_bool(json, "elided", coroutine->is_elided);
  json_id(json, "created_by", coroutine->creator_id);
  write_awaits(json, "awaits", coroutine, false);
  write_awaits(json, "guessed", coroutine, true);
  json_bool(json, "awaits_destroyed", coroutine->awaits_gone);
  write_native_members(json, dump, coroutine, activity);
  if (coroutine->is_torn)
    json_bool(json, "interrupted", true);
  json_end_object(json);
  return true;
}

static void write_group(struct json_writer *json, const struct dump *dump,
                        const struct stack_frame *group) {
  json_begin_object(json, NULL);
  json_uint(json, "count", group->stacks);
  json_uint(json, "bytes", group->bytes);
  if (dump->since) {
    json_uint(json, "earlier_count", group->earlier_stacks);
    json_uint(json, "earlier_bytes", group->earlier_bytes);
  }
  json_uint(json, "oldest_id", group->oldest_innermost->id);
  json_uint(json, "oldest_ns", trace_age(dump->live->trace, group->oldest_innermost->since_ns));
  json_uint(json, "depth", group->depth);
  json_begin_array(json, "frames");
  for (const struct stack_frame *frame = group;
       frame && group->depth - frame->depth < MAX_STACK_FRAMES; frame = frame->outer) {
    json_begin_object(json, NULL);
    json_site_members(json, frame->site);
    json_string(json, "state", state_name(frame->state));
    json_bool(json, "guessed", frame->is_guess);
    json_bool(json, "library", !frame->is_user_code);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
}

void print_dump_json(const struct dump *dump) {
  struct json_writer json = {.out = dump->out};
  json_begin_object(&json, NULL);
  json_begin_array(&json, "coroutines");
  dump_for_each(dump, write_coroutine, &json);
  json_end_array(&json);
  json_begin_array(&json, "stacks");
  for (unsigned i = 0; i < dump->stacks->groups->len && dump_has_room(dump, i); i++)
    write_group(&json, dump, dump->stacks->groups->pdata[i]);
  json_end_array(&json);
  struct losses losses = {0};
  losses_add(&losses, dump->live->trace);
  json_losses(&json, &losses);
  json_end_object(&json);
}
