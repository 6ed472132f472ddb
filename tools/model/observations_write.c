// Writes the watcher data of a trace. docs/findings.md describes it.
#include "model/observations.h"
#include "native/frames_json.h"

static void write_call(struct json_writer *json, const struct blocking_call *call) {
  if (!call->name)
    return;
  json_string(json, "syscall", call->name);
  json_uint(json, "seen_ns", call->seen_ns);
  json_native_stack(json, "native_stack", call->frames);
}

static void write_finding(void *index, void *call, void *json) {
  json_begin_object(json, NULL);
  json_uint(json, "finding", GPOINTER_TO_UINT(index));
  write_call(json, call);
  json_end_object(json);
}

static void write_gap(struct json_writer *json, const struct gap *gap) {
  json_begin_object(json, NULL);
  json_uint(json, "tid", gap->tid);
  json_uint(json, "site", gap->site);
  json_uint(json, "id", gap->id);
  json_bool(json, "suspending", gap->is_suspending);
  json_uint(json, "since_ns", gap->since_ns);
  json_uint(json, "busy_ns", gap->busy_ns);
  json_uint(json, "slept_ns", gap->slept_ns);
  write_call(json, &gap->call);
  json_end_object(json);
}

char *observations_to_json(const struct observations *observations) {
  char *text = NULL;
  size_t size;
  struct json_writer json = {.out = open_memstream(&text, &size)};
  json_begin_object(&json, NULL);
  json_begin_array(&json, "calls");
  g_hash_table_foreach(observations->calls, write_finding, &json);
  json_end_array(&json);
  json_begin_array(&json, "gaps");
  for (unsigned i = 0; i < observations->gaps->len; i++)
    write_gap(&json, &g_array_index(observations->gaps, struct gap, i));
  json_end_array(&json);
  json_end_object(&json);
  fclose(json.out);
  return text;
}
