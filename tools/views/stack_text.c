#include "views/stack_text.h"

#include "reader/names.h"
#include "support/text.h"
#include "support/units.h"

#include <inttypes.h>
#include <string.h>

// A longer stack loses its middle.
enum { INNER_LINES = 32, OUTER_LINES = 8 };

// A frame that shows, with those folded into it.
struct line {
  const struct stack_frame *frame;
  const struct stack_frame *folded; // The library frame that it awaits directly, or NULL.
  uint32_t repeats;
  bool is_guess; // That it awaits the line before.
};

static bool is_repeat(const struct line *a, const struct line *b) {
  return a->frame->site == b->frame->site && a->frame->state == b->frame->state &&
         a->is_guess == b->is_guess && !a->folded == !b->folded;
}

static GArray *fold(const struct stack_frame *innermost, bool all) {
  GArray *lines = g_array_new(false, false, sizeof(struct line));
  struct line next = {.repeats = 1};
  all |= !innermost->has_user_code;
  for (const struct stack_frame *frame = innermost; frame; frame = frame->outer) {
    if (!all && !frame->is_user_code) {
      next.folded = frame;
      next.is_guess |= frame->is_guess && lines->len > 0;
      continue;
    }
    next.frame = frame;
    struct line *last = lines->len ? &g_array_index(lines, struct line, lines->len - 1) : NULL;
    if (last && is_repeat(last, &next))
      last->repeats++;
    else
      g_array_append_val(lines, next);
    next = (struct line){.repeats = 1, .is_guess = frame->is_guess};
  }
  return lines;
}

char *describe_standing(const struct site *site, enum coinstr_state state,
                        const struct stack_frame *folded) {
  if (state == COINSTR_STATE_FINISHED)
    return g_strdup("finished");
  if (state == COINSTR_STATE_RUNNING)
    return g_strdup(site->kind <= COINSTR_SITE_INITIAL ? "running from its start"
                                                       : "running from here");
  if (site->kind == COINSTR_SITE_INITIAL)
    return g_strdup("not started");
  if (site->kind == COINSTR_SITE_YIELD)
    return g_strdup("yielded");
  // A helper that has not started only stands by to resume it.
  bool is_at_work = folded && folded->site->kind != COINSTR_SITE_INITIAL;
  const char *what = short_name(is_at_work ? folded->site->function : site->awaiter);
  if (site->kind == COINSTR_SITE_SWITCH)
    return g_strconcat("switched out", *what ? " by " : "", what, NULL);
  return *what ? g_strconcat("awaits ", what, NULL) : g_strdup("suspended");
}

void print_site(FILE *out, const struct stack_frame *frame, unsigned width,
                struct stack_style style) {
  const char *name = text_safe(short_name(frame->site->function)),
             *plain = stack_style_code(style, STYLE_PLAIN);
  fprintf(out, "%s%s%s%*s  %s%s%s",
          stack_style_code(style, frame->is_user_code ? STYLE_PLAIN : STYLE_DIM), name, plain,
          (int)(width - MIN(width, text_width(name))), "", stack_style_code(style, STYLE_CYAN),
          text_safe(site_location(frame->site)), plain);
}

static void print_line(FILE *out, const struct line *line, bool is_innermost, unsigned width,
                       struct stack_style style) {
  const struct stack_frame *frame = line->frame;
  fprintf(out, "%*s", style.indent, "");
  print_site(out, frame, width, style);
  bool is_only_creator = line->is_guess && frame->is_recorded;
  if (is_only_creator) {
    fputs("  created it, but may not await it", out);
  } else if (is_innermost || line->folded || line->is_guess) {
    g_autofree char *standing = describe_standing(frame->site, frame->state, line->folded);
    fprintf(out, "  %s", text_safe(standing));
  }
  if (line->is_guess && !is_only_creator)
    fprintf(out, "  %s(guessed)%s", stack_style_code(style, STYLE_YELLOW),
            stack_style_code(style, STYLE_PLAIN));
  if (frame->is_shared && !frame->outer->is_shared)
    fputs("  (shared)", out);
  if (line->repeats > 1)
    fprintf(out, "  × %s", format_count(line->repeats).text);
  fputc('\n', out);
}

static bool is_in_middle(unsigned index, unsigned count, struct stack_style style) {
  return !style.all && index >= INNER_LINES && index + OUTER_LINES < count;
}

static void print_gap(FILE *out, unsigned count, struct stack_style style) {
  fprintf(out, "%*s… %s more, which --all shows\n", style.indent, "",
          format_count(count - INNER_LINES - OUTER_LINES).text);
}

void print_async_stack(FILE *out, const struct stack_frame *innermost, struct stack_style style) {
  enum { MAX_ALIGNED = 40 };
  if (!innermost)
    return;
  g_autoptr(GArray) folded = fold(innermost, style.all);
  const struct line *lines = (const void *)folded->data;
  unsigned width = 0;
  for (unsigned i = 0; i < MIN(folded->len, INNER_LINES); i++) {
    unsigned own = text_width(text_safe(short_name(lines[i].frame->site->function)));
    width = own <= MAX_ALIGNED ? MAX(width, own) : width;
  }
  for (unsigned i = 0; i < folded->len; i++) {
    if (!is_in_middle(i, folded->len, style))
      print_line(out, &lines[i], i == 0, width, style);
    else if (i == INNER_LINES)
      print_gap(out, folded->len, style);
  }
}

char *describe_native_frame(const struct native_frame *frame) {
  const char *name = short_name(frame->function), *slash = strrchr(frame->module, '/');
  const char *module = slash ? slash + 1 : frame->module;
  g_autofree char *text = NULL;
  if (frame->line)
    text = g_strdup_printf("%s at %s:%u", *name ? name : "?", short_path(frame->file), frame->line);
  else if (*name)
    text = g_strdup_printf("%s in %s", name, module);
  else if (*module)
    text = g_strdup_printf("%s+0x%" PRIx64, module, frame->offset);
  return g_strdup(text ? text_safe(text) : "unknown code");
}

// Library frames show between the system call and the user's code. Further out they are the event
// loop's, and only counted.
static bool is_folded(const GArray *frames, unsigned index, bool is_past_user_code) {
  const struct native_frame *frame = &g_array_index(frames, struct native_frame, index);
  bool is_called_by_user = index + 1 < frames->len && native_is_user_code(frame + 1);
  return !native_is_user_code(frame) &&
         (is_past_user_code || (frame->is_inlined && !is_called_by_user));
}

static GPtrArray *list_native_lines(const GArray *frames, struct stack_style style) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  const char *dim = stack_style_code(style, STYLE_DIM),
             *plain = stack_style_code(style, STYLE_PLAIN);
  bool is_past_user_code = false;
  for (unsigned i = 0, end; i < frames->len; i = end) {
    for (end = i; !style.all && end < frames->len && is_folded(frames, end, is_past_user_code);)
      end++;
    if (end > i && is_past_user_code)
      g_ptr_array_add(
          lines, g_strdup_printf("%s… %u library frame%s%s", dim, end - i, plural(end - i), plain));
    if (end > i)
      continue;
    const struct native_frame *frame = &g_array_index(frames, struct native_frame, end++);
    g_autofree char *text = describe_native_frame(frame);
    g_ptr_array_add(lines, g_strconcat(native_is_user_code(frame) ? "" : dim, text,
                                       frame->is_inlined ? " (inlined)" : "", plain, NULL));
    is_past_user_code |= native_is_user_code(frame);
  }
  return lines;
}

void print_native_stack(FILE *out, const GArray *frames, struct stack_style style) {
  g_autoptr(GPtrArray) lines = list_native_lines(frames, style);
  for (unsigned i = 0; i < lines->len; i++) {
    if (!is_in_middle(i, lines->len, style))
      fprintf(out, "%*s%s\n", style.indent, "", (const char *)lines->pdata[i]);
    else if (i == INNER_LINES)
      print_gap(out, lines->len, style);
  }
}
