// Text for terminals.
#ifndef COINSTR_SUPPORT_TEXT_H
#define COINSTR_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stdint.h>

// A copy that is never freed; equal texts share one.
const char *text_intern(const char *text);

// Whether a terminal could act on this character rather than show it.
bool is_control_character(uint32_t character);

// `text` itself if it is safe to print, or else an interned copy in which control characters and
// invalid UTF-8 read as \x1b. Pass everything that comes from a trace through it.
const char *text_safe(const char *text);

// The columns that safe text takes.
unsigned text_width(const char *text);

// A copy of safe text that takes at most `width` columns, with "…" for its middle. Use g_free.
char *text_fit(const char *text, unsigned width);

// The columns of standard output: a terminal's, or else $COLUMNS, or else 0 for no limit.
unsigned terminal_width(void);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_YELLOW, STYLE_CYAN };

// The escape sequence that turns a style on, or all of them off for STYLE_PLAIN. "" unless
// standard output is a terminal, TERM is not "dumb" and NO_COLOR is unset.
const char *style_code(enum style style);

// "" for 1, and otherwise "s".
static inline const char *plural(unsigned long count) {
  return count == 1 ? "" : "s";
}

#endif
