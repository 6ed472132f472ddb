// Reads the watcher data of a trace.
#include "model/observations.h"
#include "support/text.h"

#include <json.h>

// The watcher data is untrusted: a member that is missing or of the wrong type reads as 0, "" or
// [].
static json_object *member(json_object *object, const char *key, json_type type) {
  json_object *value = NULL;
  json_object_object_get_ex(object, key, &value);
  return json_object_is_type(value, type) ? value : NULL;
}

static uint64_t number_in(json_object *object, const char *key) {
  return json_object_get_uint64(member(object, key, json_type_int));
}

static bool flag_in(json_object *object, const char *key) {
  return json_object_get_boolean(member(object, key, json_type_boolean));
}

static const char *text_in(json_object *object, const char *key) {
  const char *text = json_object_get_string(member(object, key, json_type_string));
  g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
  return text_intern(valid);
}

static size_t length_of(json_object *object, const char *key) {
  json_object *array = member(object, key, json_type_array);
  return array ? json_object_array_length(array) : 0;
}

static json_object *item_of(json_object *object, const char *key, size_t index) {
  return json_object_array_get_idx(member(object, key, json_type_array), index);
}

static struct blocking_call read_call(json_object *object) {
  if (!*text_in(object, "syscall"))
    return (struct blocking_call){0};
  GArray *frames = native_frames_new();
  for (size_t i = 0; i < length_of(object, "native_stack"); i++) {
    json_object *item = item_of(object, "native_stack", i);
    struct native_frame frame = {.function = text_in(item, "function"),
                                 .file = text_in(item, "file"),
                                 .module = text_in(item, "module"),
                                 .offset = number_in(item, "offset"),
                                 .line = (uint32_t)number_in(item, "line"),
                                 .is_inlined = flag_in(item, "inlined")};
    g_array_append_val(frames, frame);
  }
  return (struct blocking_call){text_in(object, "syscall"), frames, number_in(object, "seen_ns")};
}

static struct gap read_gap(json_object *object) {
  return (struct gap){.tid = (uint32_t)number_in(object, "tid"),
                      .site = (uint32_t)number_in(object, "site"),
                      .id = number_in(object, "id"),
                      .is_suspending = flag_in(object, "suspending"),
                      .since_ns = number_in(object, "since_ns"),
                      .busy_ns = number_in(object, "busy_ns"),
                      .slept_ns = number_in(object, "slept_ns"),
                      .call = read_call(object)};
}

struct observations *observations_from_json(const char *text) {
  json_object *root = json_tokener_parse(text);
  struct observations *observations =
      json_object_is_type(root, json_type_object) ? observations_new() : NULL;
  for (size_t i = 0; i < length_of(root, "calls"); i++) {
    json_object *item = item_of(root, "calls", i);
    struct blocking_call call = read_call(item);
    observations_add_call(observations, (uint32_t)number_in(item, "finding"), &call);
    blocking_call_clear(&call);
  }
  for (size_t i = 0; i < length_of(root, "gaps"); i++) {
    struct gap gap = read_gap(item_of(root, "gaps", i));
    g_array_append_val(observations->gaps, gap);
  }
  json_object_put(root);
  return observations;
}
