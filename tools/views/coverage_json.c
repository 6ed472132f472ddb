#include "views/common.h"
#include "views/coverage.h"

static void write_function_members(struct json_writer *json,
                                   const struct covered_function *function, uint32_t line) {
  json_site_members(
      json, &(struct site){.function = function->name, .file = function->file, .line = line});
}

static void write_guards(struct json_writer *json, const struct coverage_view *view) {
  json_begin_array(json, "guards");
  for (unsigned i = 0; i < view->coverage->guards->len; i++) {
    const struct guard_hits *row = &g_array_index(view->coverage->guards, struct guard_hits, i);
    if (!view_keeps(view, row->function))
      continue;
    json_begin_object(json, NULL);
    json_string(json, "coroutine", row->coroutine ? row->coroutine->function : NULL);
    write_function_members(json, row->function, row->line);
    json_uint(json, "hits", row->hits);
    json_uint(json, "guard", row->guard);
    json_string(json, "symbol", row->symbol);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_line(struct json_writer *json, uint32_t number, uint64_t runs) {
  json_begin_object(json, NULL);
  json_uint(json, "line", number);
  json_uint(json, "runs", runs);
  json_end_object(json);
}

static void write_use(struct json_writer *json, const struct site *coroutine,
                      const struct function_use *use) {
  json_begin_object(json, NULL);
  json_string(json, "coroutine", coroutine ? coroutine->function : NULL);
  write_function_members(json, use->function, use->function->line);
  json_uint(json, "calls", use->calls);
  json_uint(json, "hits", use->hits);
  json_begin_array(json, "lines");
  for (unsigned i = 0; i < use->lines->len; i++) {
    const struct line_runs *row = &g_array_index(use->lines, struct line_runs, i);
    write_line(json, row->line->number, row->runs);
  }
  json_end_array(json);
  json_end_object(json);
}

static void write_uses(struct json_writer *json, const struct coverage_view *view) {
  json_begin_array(json, "ran");
  for (unsigned i = 0; i < view->coverage->coroutines->len; i++) {
    const struct coroutine_use *coroutine = view->coverage->coroutines->pdata[i];
    for (unsigned j = 0; j < coroutine->functions->len; j++) {
      const struct function_use *use = coroutine->functions->pdata[j];
      if (view_keeps(view, use->function))
        write_use(json, coroutine->coroutine, use);
    }
  }
  json_end_array(json);
}

static void write_functions(struct json_writer *json, const struct coverage_view *view) {
  json_begin_array(json, "functions");
  for (unsigned i = 0; i < view->coverage->functions->len; i++) {
    const struct covered_function *function = view->coverage->functions->pdata[i];
    if (!view_keeps(view, function))
      continue;
    json_begin_object(json, NULL);
    write_function_members(json, function, function->line);
    json_bool(json, "ran", function->ran);
    json_uint(json, "calls", function->calls);
    json_begin_array(json, "lines");
    for (unsigned j = 0; j < function->lines->len; j++) {
      const struct covered_line *line = function->lines->pdata[j];
      write_line(json, line->number, line->runs);
    }
    json_end_array(json);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_awaits(struct json_writer *json, const struct coverage_view *view) {
  json_begin_array(json, "awaits");
  for (unsigned i = 0; i < view->coverage->awaits->len; i++) {
    const struct covered_await *row =
        &g_array_index(view->coverage->awaits, struct covered_await, i);
    if (!view_keeps_site(view, row->site))
      continue;
    json_begin_object(json, NULL);
    json_site_members(json, row->site);
    json_uint(json, "column", row->site->column);
    json_string(json, "awaiter", row->site->awaiter);
    json_string(json, "state", await_state_name(row->state));
    json_uint(json, "suspensions", row->suspensions);
    json_uint(json, "resumes", row->resumes);
    json_end_object(json);
  }
  json_end_array(json);
}

void print_coverage_json(const struct coverage_view *view) {
  struct json_writer json = {.out = stdout};
  json_begin_object(&json, NULL);
  write_guards(&json, view);
  write_uses(&json, view);
  write_functions(&json, view);
  write_awaits(&json, view);
  json_losses(&json, &view->coverage->losses);
  json_end_object(&json);
}
