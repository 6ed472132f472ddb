// The tracefile format of geninfo(1).
#include "support/text.h"
#include "views/coverage.h"

#include <inttypes.h>

// A function that was only ever inlined has no calls, so its first line to run stands in.
static uint64_t entries_of(const struct covered_function *function) {
  uint64_t count = function->calls;
  for (unsigned i = 0; !count && i < function->lines->len; i++)
    count = ((const struct covered_line *)function->lines->pdata[i])->runs;
  return MAX(count, function->ran);
}

static void write_functions(FILE *out, const GPtrArray *functions) {
  unsigned covered = 0;
  g_autoptr(GString) counts = g_string_new("");
  for (unsigned i = 0; i < functions->len; i++) {
    const struct covered_function *function = functions->pdata[i];
    // A comma would end the name.
    g_autofree char *name = g_strdelimit(g_strdup(text_safe(function->name)), ",", ';');
    fprintf(out, "FN:%u,%s\n", function->line, name);
    g_string_append_printf(counts, "FNDA:%" PRIu64 ",%s\n", entries_of(function), name);
    covered += function->ran;
  }
  fprintf(out, "%sFNF:%u\nFNH:%u\n", counts->str, functions->len, covered);
}

// Functions share lines: those of one template, or a lambda and the function around it.
static void write_lines(FILE *out, const GPtrArray *functions) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new();
  for (unsigned i = 0; i < functions->len; i++)
    g_ptr_array_extend(lines, ((struct covered_function *)functions->pdata[i])->lines, NULL, NULL);
  g_ptr_array_sort(lines, compare_covered_lines);
  unsigned all = 0, covered = 0;
  const struct covered_line *const *line = (const struct covered_line *const *)lines->pdata;
  for (unsigned i = 0; i < lines->len; all++) {
    uint32_t number = line[i]->number;
    uint64_t runs = 0;
    for (; i < lines->len && line[i]->number == number; i++)
      runs += line[i]->runs;
    fprintf(out, "DA:%u,%" PRIu64 "\n", number, runs);
    covered += runs > 0;
  }
  fprintf(out, "LF:%u\nLH:%u\n", all, covered);
}

bool write_lcov(const struct coverage_view *view, FILE *out) {
  const GPtrArray *all = view->coverage->functions;
  struct covered_function *const *function = (struct covered_function *const *)all->pdata;
  bool has_written = false;
  for (unsigned i = 0; i < all->len;) {
    const char *file = function[i]->file;
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (; i < all->len && function[i]->file == file; i++)
      if (*file && function[i]->lines->len && view_keeps(view, function[i]))
        g_ptr_array_add(functions, function[i]);
    if (!functions->len)
      continue;
    fprintf(out, "TN:\nSF:%s\n", text_safe(file));
    write_functions(out, functions);
    write_lines(out, functions);
    fputs("end_of_record\n", out);
    has_written = true;
  }
  return has_written;
}
