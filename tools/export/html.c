// One page that holds its styles, scripts and data. page/page.html names each in a line of its own.
#include "assets.h"
#include "export/html_data.h"
#include "export/html_timeline.h"
#include "support/text.h"
#include "views/common.h"

enum { MAX_TIMELINES = 16 };

struct html {
  struct export *export;
  struct json_writer json;
  struct places *places;
  struct profile *profile;
  struct findings *findings;
  char *program; // The first trace's.
  bool is_one_program;
  bool has_ended; // All processes have.
  char **lines;   // Of the page.
  char **next_line;
};

static const char *asset(const char *name) {
  g_autofree char *path = g_strconcat("/export/page/", name, NULL);
  // The text is part of the program, and ends with NUL.
  g_autoptr(GBytes) bytes = g_resource_lookup_data(coinstr_assets_get_resource(), path, 0, NULL);
  return g_bytes_get_data(bytes, NULL);
}

// Up to the place of the data, or to the end.
static void copy_page(struct html *html) {
  for (const char *line; (line = *html->next_line++) && strcmp(line, "@data") != 0;)
    fprintf(html->export->out, "%s\n", *line == '@' ? asset(line + 1) : line);
}

static void *open_writer(struct export *export) {
  struct html *html = g_new(struct html, 1);
  *html = (struct html){.export = export,
                        .json = {.out = export->out, .in_html = true},
                        .places = places_new(),
                        .profile = profile_new(export->totals, &export->selection),
                        .findings = findings_new(FINDINGS_FULL),
                        .is_one_program = true,
                        .has_ended = true,
                        .lines = g_strsplit(asset("page.html"), "\n", 0)};
  html->next_line = html->lines;
  return html;
}

static void add(void *writer, const struct export_input *input) {
  struct html *html = writer;
  struct export *export = html->export;
  g_autofree char *program = g_path_get_basename(trace_header(input->trace)->program);
  if (!html->program) {
    html->program = g_strdup(program);
    copy_page(html);
    json_begin_object(&html->json, NULL);
    json_begin_array(&html->json, "timelines");
  }
  html->is_one_program &= strcmp(program, html->program) == 0;
  html->has_ended &= trace_status(input->trace) != TRACE_SNAPSHOT;
  findings_add(html->findings, input->source);
  struct timeline *timeline = export->totals->traces <= MAX_TIMELINES
                                  ? timeline_new(input, MIN(export->trace_count, MAX_TIMELINES))
                                  : NULL;
  export->selected += profile_add(html->profile, input->live, input->replay,
                                  timeline ? timeline_add : NULL, timeline);
  if (timeline)
    timeline_close(timeline, &html->json, html->places, export->totals);
}

static void finish(void *writer) {
  struct html *html = writer;
  struct json_writer *json = &html->json;
  json_end_array(json);
  json_string(json, "title", html->is_one_program ? text_safe(html->program) : "Several programs");
  json_bool(json, "hasEnded", html->has_ended);
  json_bool(json, "isFiltered", !selection_is_all(&html->export->selection));
  page_write_totals(json, html->places, html->export->totals);
  page_write_findings(json, findings_list(html->findings));
  profile_finish(html->profile);
  page_write_stacks(json, html->places, html->profile);
  places_write(html->places, json);
  json_end_object(json);
  copy_page(html);
}

static void free_writer(void *writer) {
  struct html *html = writer;
  places_free(html->places);
  profile_free(html->profile);
  findings_free(html->findings);
  g_strfreev(html->lines);
  g_free(html->program);
  g_free(html);
}

const struct export_format html_format = {.name = "html",
                                          .extensions = {".html", ".htm"},
                                          .reads_history = true,
                                          .open = open_writer,
                                          .add = add,
                                          .finish = finish,
                                          .free = free_writer};
