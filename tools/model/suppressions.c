#include "model/suppressions.h"

#include "reader/names.h"
#include "support/error.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 20 };

static void free_rule(void *pointer) {
  struct rule *rule = pointer;
  g_free(rule->source);
  g_free(rule->text);
  g_strfreev(rule->pieces);
  g_free(rule);
}

GPtrArray *rules_new(void) {
  return g_ptr_array_new_with_free_func(free_rule);
}

static unsigned parse_kinds(const char *word) {
  for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++)
    if (g_ascii_strcasecmp(word, finding_kind_name(kind)) == 0)
      return 1U << kind;
  return strcmp(word, "*") == 0 ? ~0U : 0;
}

// "thread:io" names a thread, but "thread::run" a function.
static unsigned take_scopes(char **pattern) {
  static const char *const prefixes[] = {"fun:", "src:", "thread:"};
  for (unsigned i = 0; i < G_N_ELEMENTS(prefixes); i++) {
    if (g_str_has_prefix(*pattern, prefixes[i]) && (*pattern)[strlen(prefixes[i])] != ':') {
      *pattern = g_strchug(*pattern + strlen(prefixes[i]));
      return 1U << i;
    }
  }
  return SCOPE_FUNCTION | SCOPE_FILE | SCOPE_THREAD;
}

// "server.cpp:42" names a line, but "pool:3" a thread.
static unsigned take_line(char *pattern) {
  char *colon = strrchr(pattern, ':');
  guint64 line = 0;
  if (colon && memchr(pattern, '.', (size_t)(colon - pattern)) &&
      g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT, &line, NULL))
    *colon = '\0';
  return (unsigned)line;
}

static bool refuse_kind(const char *word, GError **error) {
  g_autoptr(GString) kinds = g_string_new(NULL);
  for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++)
    g_string_append_printf(kinds, "%s, ", finding_kind_name(kind));
  return set_error(error, "'%.80s' is no kind of finding: use %sor *", word, kinds->str);
}

static bool parse_rule(struct rule *rule, char *line, GError **error) {
  char *colon = strchr(line, ':');
  if (!colon)
    return set_error(error, "expected KIND:PATTERN, not '%.80s'", line);
  *colon = '\0';
  rule->kinds = parse_kinds(g_strchomp(line));
  if (!rule->kinds)
    return refuse_kind(line, error);
  char *pattern = g_strchug(colon + 1);
  rule->scopes = take_scopes(&pattern);
  if (rule->scopes & SCOPE_FILE)
    rule->at_line = take_line(pattern);
  if (rule->at_line)
    rule->scopes = SCOPE_FILE;
  rule->is_anchored_at_start = *pattern == '^';
  pattern += rule->is_anchored_at_start;
  rule->is_anchored_at_end = g_str_has_suffix(pattern, "$");
  pattern[strlen(pattern) - rule->is_anchored_at_end] = '\0';
  if (!*pattern)
    return set_error(error, "the pattern is empty: '%s:*' silences them all", line);
  rule->pieces = g_strsplit(pattern, "*", 0);
  return true;
}

// A lambda's name may hold a '#', but not after a space.
static char *strip_comment(char *line) {
  for (char *at = line; *at; at++) {
    if (*at == '#' && (at == line || g_ascii_isspace(at[-1]))) {
      *at = '\0';
      break;
    }
  }
  return g_strstrip(line);
}

bool rules_parse(GPtrArray *rules, const char *source, const char *text, size_t size,
                 GError **error) {
  if (!g_utf8_validate_len(text, size, NULL))
    return set_error(error, "%s is not text in UTF-8: save it as that", source);
  g_autofree char *copy = g_strndup(text, size);
  g_auto(GStrv) lines = g_regex_split_simple("\r\n|\r|\n", copy, G_REGEX_RAW, 0);
  for (unsigned i = 0; lines[i]; i++) {
    char *line = strip_comment(lines[i] + (g_str_has_prefix(lines[i], "\xef\xbb\xbf") ? 3 : 0));
    if (!*line)
      continue;
    struct rule *rule = g_new(struct rule, 1);
    *rule = (struct rule){.source = g_strdup(source), .line = i + 1, .text = g_strdup(line)};
    if (!parse_rule(rule, line, error)) {
      g_prefix_error(error, "%s:%u: ", source, i + 1);
      free_rule(rule);
      return false;
    }
    g_ptr_array_add(rules, rule);
  }
  return true;
}

bool rules_read(GPtrArray *rules, const char *path, GError **error) {
  FILE *file = fopen(path, "re");
  if (!file)
    return set_errno_error(error, "cannot read %s", path);
  g_autofree char *text = g_malloc(MAX_FILE_BYTES + 1);
  size_t size = fread(text, 1, MAX_FILE_BYTES + 1, file);
  bool is_read = !ferror(file) || set_errno_error(error, "cannot read %s", path);
  fclose(file);
  if (is_read && size > MAX_FILE_BYTES)
    return set_error(error, "%s is larger than the 1 MiB that a suppressions file may be", path);
  return is_read && rules_parse(rules, path, text, size, error);
}

static bool matches(const struct rule *rule, const char *text) {
  for (char **piece = rule->pieces; *piece; piece++) {
    bool is_pinned = piece == rule->pieces && rule->is_anchored_at_start;
    if (!piece[1] && rule->is_anchored_at_end)
      return is_pinned ? strcmp(text, *piece) == 0 : g_str_has_suffix(text, *piece);
    const char *found = strstr(text, *piece);
    if (!found || (is_pinned && found != text))
      return false;
    text = found + strlen(*piece);
  }
  return true;
}

// Names and paths match whole, and as `check` shortens them.
static bool matches_place(const struct rule *rule, const char *function, const char *file,
                          uint32_t line) {
  if (rule->at_line && rule->at_line != line)
    return false;
  return ((rule->scopes & SCOPE_FUNCTION) &&
          (matches(rule, function) || matches(rule, short_name(function)))) ||
         ((rule->scopes & SCOPE_FILE) && (matches(rule, file) || matches(rule, short_path(file))));
}

static bool matches_site(const struct rule *rule, const struct site *site) {
  return matches_place(rule, site->function, site->file, site->line);
}

static bool matches_native(const struct rule *rule, const GArray *frames) {
  for (unsigned i = 0; frames && i < frames->len; i++) {
    const struct native_frame *frame = &g_array_index(frames, struct native_frame, i);
    if (matches_place(rule, frame->function, frame->file, frame->line) ||
        ((rule->scopes & SCOPE_FILE) && !rule->at_line && strstr(frame->module, ".so") &&
         matches(rule, frame->module)))
      return true;
  }
  return false;
}

static bool matches_finding(const struct rule *rule, const struct finding *finding,
                            const char *thread_name) {
  if (!(rule->kinds & 1U << finding->kind))
    return false;
  for (const struct stack_frame *frame = finding->stack; frame; frame = frame->outer) {
    if (matches_site(rule, frame->site))
      return true;
    if (frame->is_guess)
      break;
  }
  for (unsigned i = 0; finding->creations && i < finding->creations->len; i++)
    if (matches_native(rule, finding->creations->pdata[i]))
      return true;
  return matches_site(rule, &finding->site) || matches_native(rule, finding->call.frames) ||
         ((rule->scopes & SCOPE_THREAD) && matches(rule, thread_name));
}

bool rules_silence(GPtrArray *rules, const struct finding *finding, const char *thread_name) {
  bool is_silenced = false;
  for (unsigned i = 0; i < rules->len; i++) {
    struct rule *rule = rules->pdata[i];
    if (matches_finding(rule, finding, thread_name))
      is_silenced = rule->is_used = true;
  }
  return is_silenced;
}
