// Async and native stacks as lines of terminal-safe text, innermost first.
#ifndef COINSTR_VIEWS_STACK_TEXT_H
#define COINSTR_VIEWS_STACK_TEXT_H

#include "model/stacks.h"
#include "native/symbols.h"
#include "support/text.h"

#include <stdio.h>

struct stack_style {
  unsigned indent;
  bool all;   // Library frames too, and the middle of a very long stack.
  bool plain; // No colours, even on a terminal.
};

static inline const char *stack_style_code(struct stack_style style, enum style wanted) {
  return style.plain ? "" : style_code(wanted);
}

// A frame's function, padded to `width`, and its location.
void print_site(FILE *out, const struct stack_frame *frame, unsigned width,
                struct stack_style style);

void print_async_stack(FILE *out, const struct stack_frame *innermost, struct stack_style style);

// "awaits Timer", "not started" and so on. `folded` is the library coroutine that it awaits, or
// NULL. Not yet terminal-safe. Use g_free.
char *describe_standing(const struct site *site, enum coinstr_state state,
                        const struct stack_frame *folded);

// `frames` are of struct native_frame.
void print_native_stack(FILE *out, const GArray *frames, struct stack_style style);

// "serve at server.cpp:42", or "serve in server" without debug info. Use g_free.
char *describe_native_frame(const struct native_frame *frame);

#endif
