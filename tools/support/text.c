#include "support/text.h"

#include <glib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

// The memory of g_intern_string grows with the square of the number of strings.
const char *text_intern(const char *text) {
  static GStringChunk *texts;
  if (!texts)
    texts = g_string_chunk_new(4096);
  return g_string_chunk_insert_const(texts, text);
}

bool is_control_character(uint32_t character) {
  // Line separators and the marks that reorder text count too.
  return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
         (character >= 0x2066 && character <= 0x2069);
}

// The bytes of the first character, or 0 if it is not safe to print.
static size_t safe_character_size(const char *text) {
  if (g_ascii_isprint(*text))
    return 1;
  gunichar character = g_utf8_get_char_validated(text, -1);
  return g_unichar_validate(character) && !is_control_character(character)
             ? (size_t)(g_utf8_next_char(text) - text)
             : 0;
}

const char *text_safe(const char *text) {
  const char *at = text;
  for (size_t size; *at && (size = safe_character_size(at));)
    at += size;
  if (!*at)
    return text;
  g_autoptr(GString) safe = g_string_new_len(text, at - text);
  for (size_t size; *at; at += MAX(size, 1)) {
    if ((size = safe_character_size(at)))
      g_string_append_len(safe, at, (gssize)size);
    else
      g_string_append_printf(safe, "\\x%02x", (unsigned char)*at);
  }
  return text_intern(safe->str);
}

static unsigned character_width(const char *text) {
  if (g_ascii_isprint(*text))
    return 1;
  gunichar character = g_utf8_get_char(text);
  return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

unsigned text_width(const char *text) {
  unsigned width = 0;
  for (; *text; text = g_utf8_next_char(text))
    width += character_width(text);
  return width;
}

char *text_fit(const char *text, unsigned width) {
  if (text_width(text) <= width)
    return g_strdup(text);
  if (width == 0)
    return g_strdup("");
  // The end of a name or a location says more than its start.
  const char *head = text, *tail = text + strlen(text);
  unsigned used = 1;
  for (; used + character_width(head) <= 1 + width / 3; head = g_utf8_next_char(head))
    used += character_width(head);
  while (used + character_width(g_utf8_prev_char(tail)) <= width) {
    tail = g_utf8_prev_char(tail);
    used += character_width(tail);
  }
  return g_strdup_printf("%.*s…%s", (int)(head - text), text, tail);
}

unsigned terminal_width(void) {
  struct winsize size;
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col)
    return size.ws_col;
  const char *columns = g_getenv("COLUMNS");
  guint64 width = 0;
  if (columns)
    g_ascii_string_to_unsigned(columns, 10, 1, G_MAXUINT16, &width, NULL);
  return (unsigned)width;
}

static bool wants_colour(void) {
  const char *refusal = g_getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
         !(refusal && *refusal);
}

const char *style_code(enum style style) {
  static const char *const codes[] = {"\033[0m",  "\033[1m",  "\033[2m",
                                      "\033[31m", "\033[33m", "\033[36m"};
  static int enabled = -1;
  if (enabled < 0)
    enabled = wants_colour();
  return enabled ? codes[style] : "";
}
