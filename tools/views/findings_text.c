#include "reader/names.h"
#include "support/text.h"
#include "support/units.h"
#include "views/common.h"
#include "views/findings.h"
#include "views/stack_text.h"

#include <string.h>

enum { MAX_THREADS = 3, INDENT = 4 };

const char *relative_path(const char *path) {
  static const char *here;
  if (!here) {
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *prefix = g_strconcat(folder, "/", NULL);
    here = text_intern(prefix);
  }
  return g_str_has_prefix(path, here) ? path + strlen(here) : path;
}

static const char *code(struct findings_style style, enum style wanted) {
  return style.out == stdout ? style_code(wanted) : "";
}

static void print_headline(const struct finding *finding, struct findings_style style) {
  const struct site *site = &finding->site;
  fputs(code(style, STYLE_BOLD), style.out);
  if (site->line)
    fprintf(style.out, "%s:%u: ", text_safe(relative_path(site->file)), site->line);
  fprintf(style.out, "%s%s:%s %s\n", code(style, STYLE_RED), finding_kind_name(finding->kind),
          code(style, STYLE_PLAIN), text_safe(finding->message));
}

static void print_threads(const GArray *moments, struct findings_style style) {
  unsigned shown = style.all ? moments->len : MIN(moments->len, MAX_THREADS);
  for (unsigned i = 0; i < shown; i++) {
    const struct finding_moment *moment = &g_array_index(moments, struct finding_moment, i);
    fprintf(style.out, "%s%s", i ? ", " : "  on ",
            text_safe(describe_thread(moment->thread_name, moment->tid)));
  }
  if (shown < moments->len)
    fprintf(style.out, " and %s more", format_count(moments->len - shown).text);
  fputc('\n', style.out);
}

// Beyond the coroutine's own frame there is only its scheduler.
static GArray *frames_to_show(const struct finding *finding, bool all) {
  GArray *frames = g_array_copy(finding->call.frames);
  const char *coroutine = short_name(finding->site.function);
  for (unsigned i = 0; i < frames->len && !all; i++)
    if (short_name(g_array_index(frames, struct native_frame, i).function) == coroutine)
      g_array_set_size(frames, i + 1);
  return frames;
}

static void print_stacks(const struct finding *finding, struct findings_style style) {
  struct stack_style stack = {.indent = INDENT, .all = style.all, .plain = style.out != stdout};
  if (finding->call.frames && finding->call.frames->len) {
    fputs("  native stack:\n", style.out);
    g_autoptr(GArray) frames = frames_to_show(finding, style.all);
    print_native_stack(style.out, frames, stack);
  }
  fputs("  async stack:\n", style.out);
  print_async_stack(style.out, finding->stack, stack);
  // The message names the creating call, so this is for the callers that an option adds.
  for (unsigned i = 0; i < finding->creations->len; i++) {
    const GArray *frames = finding->creations->pdata[i];
    unsigned outlined = 0;
    for (unsigned j = 0; j < frames->len; j++)
      outlined += !g_array_index(frames, struct native_frame, j).is_inlined;
    if (outlined > 2 || style.all) {
      fputs("  created by:\n", style.out);
      print_native_stack(style.out, frames, stack);
    }
  }
}

void print_finding(const struct finding *finding, struct findings_style style) {
  print_headline(finding, style);
  print_threads(finding->moments, style);
  print_stacks(finding, style);
  fprintf(style.out, "  %shelp:%s %s\n\n", code(style, STYLE_CYAN), code(style, STYLE_PLAIN),
          finding->advice);
}

static void print_hints(const GPtrArray *findings, FILE *out) {
  bool lacks_lines = false, lacks_calls = false;
  for (unsigned i = 0; i < findings->len; i++) {
    const struct finding *finding = findings->pdata[i];
    lacks_lines |= !finding->site.line && finding->site.kind != COINSTR_SITE_ENTRY &&
                   !finding->site.entry->line;
    lacks_calls |= finding->kind == FINDING_BLOCKING_CALL && !finding->call.name;
  }
  if (lacks_lines)
    fputs("Compile with -g to get files and lines.\n", out);
  if (lacks_calls)
    fputs("A blocking call is named if 'coinstr record' or 'coinstr check --watch' sees it.\n",
          out);
}

// Or else "0 findings" would pass a process that hangs or has crashed for a sound one.
static void print_unfinished(const struct unfinished *unfinished, FILE *out) {
  if (!unfinished->count)
    return;
  if (unfinished->count > 1)
    fprintf(out, "%s processes have not exited normally, such as ",
            format_count(unfinished->count).text);
  fprintf(out, "%s.\n", text_safe(unfinished->process));
  fprintf(out, "Leaks show only at a normal exit. For what runs and what waits: coinstr dump %s\n",
          text_safe(unfinished->source));
}

void print_verdict_text(const struct verdict *verdict, struct findings_style style) {
  unsigned counts[FINDING_KIND_COUNT] = {0};
  for (unsigned i = 0; i < verdict->findings->len; i++) {
    const struct finding *finding = verdict->findings->pdata[i];
    counts[finding->kind]++;
    print_finding(finding, style);
  }
  print_hints(verdict->findings, style.out);
  print_unfinished(verdict->unfinished, style.out);
  print_losses(style.out, &verdict->losses);
  fprintf(style.out, "%s finding%s", format_count(verdict->findings->len).text,
          plural(verdict->findings->len));
  const char *separator = ": ";
  for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++) {
    if (!counts[kind])
      continue;
    fprintf(style.out, "%s%s %s", separator, format_count(counts[kind]).text,
            finding_kind_name(kind));
    separator = ", ";
  }
  if (verdict->suppressed)
    fprintf(style.out, " (%s suppressed)", format_count(verdict->suppressed).text);
  fputs(".\n", style.out);
}
