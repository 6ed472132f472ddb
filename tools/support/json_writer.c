// json-c is not used here: it builds a whole document in memory, and passes invalid UTF-8 and the
// control characters above 0x7e through.
#include "support/json_writer.h"

#include "support/text.h"

#include <glib.h>

static inline bool is_plain(const struct json_writer *json, char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' &&
         !(json->in_html && (byte == '<' || byte == '>' || byte == '&'));
}

// Gives the text after the character.
static const char *write_special(FILE *out, const char *text) {
  gunichar character = g_utf8_get_char_validated(text, -1);
  if (!g_unichar_validate(character)) {
    fputs("\\ufffd", out);
    return text + 1;
  }
  const char *next = g_utf8_next_char(text);
  if (character == '"' || character == '\\')
    fprintf(out, "\\%c", *text);
  else if (character < 0x80 || is_control_character(character))
    fprintf(out, "\\u%04x", character);
  else
    fwrite(text, 1, (size_t)(next - text), out);
  return next;
}

static void write_quoted(struct json_writer *json, const char *text) {
  putc_unlocked('"', json->out);
  while (*text) {
    if (is_plain(json, *text))
      putc_unlocked(*text++, json->out);
    else
      text = write_special(json->out, text);
  }
  putc_unlocked('"', json->out);
}

static void begin_value(struct json_writer *json, const char *key) {
  if (json->needs_comma)
    putc_unlocked(',', json->out);
  if (key) {
    write_quoted(json, key);
    putc_unlocked(':', json->out);
  }
}

static void end_value(struct json_writer *json) {
  json->needs_comma = json->depth > 0;
  if (json->depth == 0)
    putc_unlocked('\n', json->out);
}

static void write_literal(struct json_writer *json, const char *key, const char *literal) {
  begin_value(json, key);
  fputs_unlocked(literal, json->out);
  end_value(json);
}

static void open_bracket(struct json_writer *json, const char *key, char bracket) {
  begin_value(json, key);
  putc_unlocked(bracket, json->out);
  json->depth++;
  json->needs_comma = false;
}

static void close_bracket(struct json_writer *json, char bracket) {
  putc_unlocked(bracket, json->out);
  json->depth--;
  end_value(json);
}

void json_begin_object(struct json_writer *json, const char *key) {
  open_bracket(json, key, '{');
}

void json_end_object(struct json_writer *json) {
  close_bracket(json, '}');
}

void json_begin_array(struct json_writer *json, const char *key) {
  open_bracket(json, key, '[');
}

void json_end_array(struct json_writer *json) {
  close_bracket(json, ']');
}

void json_string(struct json_writer *json, const char *key, const char *text) {
  if (!text) {
    write_literal(json, key, "null");
    return;
  }
  begin_value(json, key);
  write_quoted(json, text);
  end_value(json);
}

// printf would take most of the time of a long stream of events.
void json_uint(struct json_writer *json, const char *key, uint64_t value) {
  char digits[24] = {0};
  char *first = &digits[sizeof digits - 1];
  do
    *--first = (char)('0' + value % 10);
  while (value /= 10);
  write_literal(json, key, first);
}

void json_id(struct json_writer *json, const char *key, uint64_t id) {
  if (id)
    json_uint(json, key, id);
  else
    write_literal(json, key, "null");
}

void json_bool(struct json_writer *json, const char *key, bool value) {
  write_literal(json, key, value ? "true" : "false");
}
