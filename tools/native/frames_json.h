// Native frames in JSON: {"function", "file", "line", "inlined", "module", "offset"}.
#ifndef COINSTR_NATIVE_FRAMES_JSON_H
#define COINSTR_NATIVE_FRAMES_JSON_H

#include "native/symbols.h"
#include "support/json_writer.h"

// NULL is null.
void json_native_frame(struct json_writer *json, const char *key, const struct native_frame *frame);

// NULL is an empty array.
void json_native_stack(struct json_writer *json, const char *key, const GArray *frames);

#endif
