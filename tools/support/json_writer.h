// Writes JSON as a stream, so that output of any size takes no memory. Whatever bytes a string
// holds, the result is valid UTF-8 with no raw control character.
//
//   struct json_writer json = {.out = stdout};
//   json_begin_object(&json, NULL);
//   json_uint(&json, "id", 7);
//   json_end_object(&json);
//
// `key` is NULL at the top and inside arrays. A newline follows each top-level value, which makes
// several of them JSON Lines.
#ifndef COINSTR_SUPPORT_JSON_WRITER_H
#define COINSTR_SUPPORT_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json_writer {
  FILE *out;
  bool in_html; // Also escape <, > and &, for use inside a <script> element.
  bool needs_comma;
  unsigned depth;
};

void json_begin_object(struct json_writer *json, const char *key);
void json_end_object(struct json_writer *json);
void json_begin_array(struct json_writer *json, const char *key);
void json_end_array(struct json_writer *json);

void json_string(struct json_writer *json, const char *key, const char *text); // NULL is null.
void json_uint(struct json_writer *json, const char *key, uint64_t value);
void json_id(struct json_writer *json, const char *key, uint64_t id); // 0 is null.
void json_bool(struct json_writer *json, const char *key, bool value);

#endif
