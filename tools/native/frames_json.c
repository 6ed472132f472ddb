#include "native/frames_json.h"

void json_native_frame(struct json_writer *json, const char *key,
                       const struct native_frame *frame) {
  if (!frame) {
    json_string(json, key, NULL);
    return;
  }
  json_begin_object(json, key);
  json_string(json, "function", frame->function);
  json_string(json, "file", frame->file);
  json_uint(json, "line", frame->line);
  json_bool(json, "inlined", frame->is_inlined);
  json_string(json, "module", frame->module);
  json_uint(json, "offset", frame->offset);
  json_end_object(json);
}

void json_native_stack(struct json_writer *json, const char *key, const GArray *frames) {
  json_begin_array(json, key);
  for (unsigned i = 0; frames && i < frames->len; i++)
    json_native_frame(json, NULL, &g_array_index(frames, struct native_frame, i));
  json_end_array(json);
}
