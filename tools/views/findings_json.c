#include "model/suppressions.h"
#include "native/frames_json.h"
#include "views/common.h"
#include "views/findings.h"

static void write_places(struct json_writer *json, const struct finding *finding) {
  json_begin_array(json, "related");
  for (unsigned i = 0; i < G_N_ELEMENTS(finding->places); i++) {
    if (!finding->places[i] || !finding_place_role(finding, i))
      continue;
    json_begin_object(json, NULL);
    json_string(json, "role", finding_place_role(finding, i));
    json_site_members(json, finding->places[i]);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_threads(struct json_writer *json, const GArray *moments) {
  json_begin_array(json, "threads");
  for (unsigned i = 0; i < moments->len; i++) {
    const struct finding_moment *moment = &g_array_index(moments, struct finding_moment, i);
    json_begin_object(json, NULL);
    json_uint(json, "pid", moment->pid);
    json_uint(json, "tid", moment->tid);
    json_string(json, "name", moment->thread_name);
    json_id(json, "id", moment->id);
    json_uint(json, "time_ns", moment->ended_ns);
    json_uint(json, "max_ns", moment->ns);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_stack(struct json_writer *json, const struct stack_frame *innermost) {
  json_begin_array(json, "async_stack");
  bool is_guess = false;
  for (const struct stack_frame *frame = innermost; frame; frame = frame->outer) {
    json_begin_object(json, NULL);
    json_site_members(json, frame->site);
    json_bool(json, "guessed", is_guess);
    json_end_object(json);
    is_guess = frame->is_guess;
  }
  json_end_array(json);
}

void json_finding(struct json_writer *json, const struct finding *finding) {
  json_begin_object(json, NULL);
  json_string(json, "kind", finding_kind_name(finding->kind));
  json_site_members(json, &finding->site);
  json_uint(json, "count", finding->count);
  json_string(json, "message", finding->message);
  json_string(json, "advice", finding->advice);
  json_uint(json, "total_ns", finding->total_ns);
  json_uint(json, "max_ns", finding->max_ns);
  json_bool(json, "ongoing", finding->is_ongoing);
  json_uint(json, "bytes", finding->bytes);
  json_uint(json, "frames", finding->frames);
  write_places(json, finding);
  write_threads(json, finding->moments);
  write_stack(json, finding->stack);
  json_string(json, "syscall", finding->call.name);
  json_native_stack(json, "native_stack", finding->call.frames);
  json_begin_array(json, "created_by");
  for (unsigned i = 0; i < finding->creations->len; i++)
    json_native_stack(json, NULL, finding->creations->pdata[i]);
  json_end_array(json);
  json_end_object(json);
}

void print_verdict_json(const struct verdict *verdict) {
  struct json_writer json = {.out = stdout};
  json_begin_object(&json, NULL);
  json_begin_array(&json, "findings");
  for (unsigned i = 0; i < verdict->findings->len; i++)
    json_finding(&json, verdict->findings->pdata[i]);
  json_end_array(&json);
  json_uint(&json, "suppressed", verdict->suppressed);
  json_begin_array(&json, "unused_suppressions");
  for (unsigned i = 0; i < verdict->rules->len; i++) {
    const struct rule *rule = verdict->rules->pdata[i];
    if (!rule->is_used)
      json_string(&json, NULL, rule->text);
  }
  json_end_array(&json);
  json_losses(&json, &verdict->losses);
  json_end_object(&json);
}
