// The ways to show coverage.
#ifndef COINSTR_VIEWS_COVERAGE_H
#define COINSTR_VIEWS_COVERAGE_H

#include "model/coverage.h"
#include "reader/names.h"

#include <stdio.h>

struct coverage_view {
  const struct coverage *coverage;
  const char *filter; // Keeps functions whose name or file has it, unless it is NULL.
  bool with_libraries;
  bool by_line;
};

static inline bool view_keeps_site(const struct coverage_view *view, const struct site *site) {
  return (view->with_libraries || site_is_user_code(site)) && site_matches(site, view->filter);
}

static inline bool view_keeps(const struct coverage_view *view,
                              const struct covered_function *function) {
  bool is_generated = g_str_has_prefix(function->name, "__cxx_global_") ||
                      g_str_has_prefix(function->name, "_GLOBAL__");
  return (view->with_libraries || !is_generated) &&
         view_keeps_site(
             view,
             &(struct site){.function = function->name, .file = function->file, .awaiter = ""});
}

void print_coverage_text(const struct coverage_view *view);
void print_coverage_json(const struct coverage_view *view);

// Gives false, having written nothing, if no function has lines.
bool write_lcov(const struct coverage_view *view, FILE *out);

#endif
