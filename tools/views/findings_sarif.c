// SARIF 2.1.0, as code-scanning tools read it.
#include "reader/names.h"
#include "views/findings.h"

#include <string.h>

static const char *const descriptions[FINDING_KIND_COUNT] = {
    [FINDING_RESUME_AFTER_DESTROY] = "A destroyed coroutine is resumed or destroyed again.",
    [FINDING_DOUBLE_RESUME] = "A coroutine is resumed while it runs or after it has finished.",
    [FINDING_LOCK_ACROSS_AWAIT] = "A coroutine holds a thread's lock while it is suspended.",
    [FINDING_LOST_WAKEUP] = "A coroutine still awaits one that has finished or was destroyed.",
    [FINDING_BLOCKING_CALL] = "A coroutine puts its thread to sleep.",
    [FINDING_STALL] = "A coroutine keeps its thread for too long.",
    [FINDING_LEAK] = "A coroutine is never destroyed.",
};

static const char *level_of(enum finding_kind kind) {
  return kind <= FINDING_LOST_WAKEUP ? "error" : "warning";
}

// In a message, square brackets would begin a link and braces a placeholder.
static void write_text(struct json_writer *json, const char *key, const char *text) {
  g_autoptr(GString) escaped = g_string_new(NULL);
  for (; *text; text++) {
    if (strchr("[]{}", *text))
      g_string_append_c(escaped, strchr("[]", *text) ? '\\' : *text);
    g_string_append_c(escaped, *text);
  }
  json_begin_object(json, key);
  json_string(json, "text", escaped->str);
  json_end_object(json);
}

static void write_tool(struct json_writer *json) {
  json_begin_object(json, "tool");
  json_begin_object(json, "driver");
  json_string(json, "name", "coinstr");
  json_string(json, "version", COINSTR_VERSION);
  json_begin_array(json, "rules");
  for (unsigned kind = 0; kind < FINDING_KIND_COUNT; kind++) {
    json_begin_object(json, NULL);
    json_string(json, "id", finding_kind_name(kind));
    write_text(json, "shortDescription", descriptions[kind]);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
  json_end_object(json);
}

// Code-scanning services match a relative path against the checkout.
static void write_physical_location(struct json_writer *json, const struct site *site) {
  const char *path = relative_path(site->file);
  g_autofree char *escaped = g_uri_escape_string(path, "/", false);
  g_autofree char *uri = g_strconcat(*path == '/' ? "file://" : "", escaped, NULL);
  json_begin_object(json, "physicalLocation");
  json_begin_object(json, "artifactLocation");
  json_string(json, "uri", uri);
  json_end_object(json);
  json_begin_object(json, "region");
  json_uint(json, "startLine", site->line);
  if (site->column)
    json_uint(json, "startColumn", site->column);
  json_end_object(json);
  json_end_object(json);
}

static void write_location(struct json_writer *json, const char *key, const struct site *site,
                           const char *role) {
  json_begin_object(json, key);
  if (site->line && *site->file)
    write_physical_location(json, site);
  json_begin_array(json, "logicalLocations");
  json_begin_object(json, NULL);
  json_string(json, "name", short_name(site->function));
  json_string(json, "fullyQualifiedName", site->function);
  json_string(json, "kind", "function");
  json_end_object(json);
  json_end_array(json);
  if (role)
    write_text(json, "message", role);
  json_end_object(json);
}

static void write_stack(struct json_writer *json, const struct stack_frame *innermost) {
  json_begin_array(json, "stacks");
  json_begin_object(json, NULL);
  write_text(json, "message", "async stack");
  json_begin_array(json, "frames");
  for (const struct stack_frame *frame = innermost; frame; frame = frame->outer) {
    json_begin_object(json, NULL);
    write_location(json, "location", frame->site, NULL);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
  json_end_array(json);
}

static void write_result(struct json_writer *json, const struct finding *finding) {
  g_autofree char *message = g_strdup_printf("%s. Help: %s.", finding->message, finding->advice);
  json_begin_object(json, NULL);
  json_string(json, "ruleId", finding_kind_name(finding->kind));
  json_uint(json, "ruleIndex", finding->kind);
  json_string(json, "level", level_of(finding->kind));
  write_text(json, "message", message);
  json_uint(json, "occurrenceCount", finding->count);
  json_begin_array(json, "locations");
  write_location(json, NULL, &finding->site, NULL);
  json_end_array(json);
  json_begin_array(json, "relatedLocations");
  for (unsigned i = 0; i < G_N_ELEMENTS(finding->places); i++)
    if (finding->places[i] && finding_place_role(finding, i))
      write_location(json, NULL, finding->places[i], finding_place_role(finding, i));
  json_end_array(json);
  write_stack(json, finding->stack);
  json_end_object(json);
}

static void write_invocation(struct json_writer *json, const struct losses *losses) {
  g_auto(GStrv) sentences = losses_describe(losses);
  json_begin_array(json, "invocations");
  json_begin_object(json, NULL);
  json_bool(json, "executionSuccessful", true);
  json_begin_array(json, "toolExecutionNotifications");
  for (char **sentence = sentences; *sentence; sentence++) {
    json_begin_object(json, NULL);
    write_text(json, "message", *sentence);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
  json_end_array(json);
}

void print_verdict_sarif(const struct verdict *verdict) {
  struct json_writer json = {.out = stdout};
  json_begin_object(&json, NULL);
  json_string(&json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  json_string(&json, "version", "2.1.0");
  json_begin_array(&json, "runs");
  json_begin_object(&json, NULL);
  write_tool(&json);
  write_invocation(&json, &verdict->losses);
  json_begin_array(&json, "results");
  for (unsigned i = 0; i < verdict->findings->len; i++)
    write_result(&json, verdict->findings->pdata[i]);
  json_end_array(&json);
  json_end_object(&json);
  json_end_array(&json);
  json_end_object(&json);
}
