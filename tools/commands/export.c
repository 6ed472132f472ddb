#include "export/export.h"
#include "commands/command.h"
#include "support/output.h"
#include "support/units.h"
#include "views/common.h"

#include <string.h>
#include <unistd.h>

enum { DEFAULT_LIMIT = 250, UNSET = G_MININT };

static const struct export_format *const formats[] = {&html_format, &perfetto_format, &pprof_format,
                                                      &prometheus_format};

static char *format_name, *output_path, *from_text, *to_text, *id_text, *filter;
static char **tags;
static int limit = UNSET;

static const GOptionEntry options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
     "html, perfetto, pprof or prometheus (default: by FILE's extension)", "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
     "Write to FILE, or to standard output for -", "FILE"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &from_text, "Begin at this time, such as 1.5s", "TIME"},
    {"to", 0, 0, G_OPTION_ARG_FILENAME, &to_text, "End at this time", "TIME"},
    {"filter", 'f', 0, G_OPTION_ARG_FILENAME, &filter,
     "Keep coroutines whose function or file has TEXT", "TEXT"},
    {"id", 0, 0, G_OPTION_ARG_FILENAME, &id_text, "Keep one coroutine and all that it creates",
     "N"},
    {"limit", 'n', 0, G_OPTION_ARG_INT, &limit,
     "Prometheus: name N functions and N sites (default 250; 0 for all)", "N"},
    {"tag", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &tags, "Prometheus: add this label to every series",
     "NAME=VALUE"},
    {0}};

static bool is_chosen(const struct export_format *format) {
  if (format_name)
    return strcmp(format_name, format->name) == 0;
  for (const char *const *extension = format->extensions; *extension; extension++)
    if (g_str_has_suffix(output_path, *extension))
      return true;
  return false;
}

static const struct export_format *choose_format(GError **error) {
  if (!output_path) {
    set_error(error, "export needs -o FILE");
    return NULL;
  }
  for (unsigned i = 0; i < G_N_ELEMENTS(formats); i++)
    if (is_chosen(formats[i]))
      return formats[i];
  if (format_name)
    set_error(error, "no format is called '%s': use html, perfetto, pprof or prometheus",
              format_name);
  else
    set_error(error, "export needs --format html, perfetto, pprof or prometheus");
  return NULL;
}

static bool parse_selection(struct selection *selection, GError **error) {
  *selection = (struct selection){.to_ns = UINT64_MAX, .text = filter};
  if ((from_text && !parse_duration(from_text, &selection->from_ns, error)) ||
      (to_text && !parse_duration(to_text, &selection->to_ns, error)))
    return false;
  if (selection->from_ns >= selection->to_ns)
    return set_error(error, "--to must be later than --from");
  return !id_text || parse_id(id_text, &selection->id, error);
}

static bool check_tag(char **tag, GError **error) {
  if (!g_regex_match_simple("^(?!(__\\w*|function|site|kind|le)=)[A-Za-z_]\\w*=", *tag, G_REGEX_RAW,
                            0))
    return set_error(error, "--tag takes NAME=VALUE with a label name of your own, not '%s'", *tag);
  for (char **earlier = tags; earlier < tag; earlier++)
    if (strncmp(*earlier, *tag, strcspn(*tag, "=") + 1) == 0)
      return set_error(error, "--tag '%s' repeats the name of '%s'", *tag, *earlier);
  return true;
}

static bool check_options_fit(const struct export_format *format, GError **error) {
  if (format != &prometheus_format)
    return (limit == UNSET && !tags) || set_error(error, "--limit and --tag are for prometheus");
  if (from_text || to_text || id_text)
    return set_error(error, "prometheus gives totals, so it takes no --from, --to or --id");
  if (limit < 0 && limit != UNSET)
    return set_error(error, "--limit takes a number of functions and sites, not %d", limit);
  for (char **tag = tags; tag && *tag; tag++)
    if (!check_tag(tag, error))
      return false;
  return true;
}

static void tell_of_gaps(const struct export *export, const struct export_format *format) {
  print_losses(stderr, &export->totals->losses);
  if (!format->reads_history || export->selected)
    return;
  if (!selection_is_all(&export->selection))
    print_notice("nothing in the history matches: 'coinstr events' lists its times and IDs");
  else if (export->totals->history.overwritten)
    print_notice("the history is empty: set COINSTR_OPTIONS=history=16M, or use 'coinstr record'");
}

static bool export_to_file(char **sources, GError **error) {
  g_autoptr(Totals) totals = totals_new();
  struct export export = {
      .limit = limit == UNSET ? DEFAULT_LIMIT : (unsigned)limit, .tags = tags, .totals = totals};
  const struct export_format *format = choose_format(error);
  if (!format || !parse_selection(&export.selection, error) || !check_options_fit(format, error))
    return false;
  g_autoptr(Output) output = output_open(output_path, 0666, error);
  if (!output)
    return false;
  export.out = output_stream(output);
  if (format->is_binary && isatty(fileno(export.out)))
    return set_error(error, "%s is a binary format: not writing it to a terminal", format->name);
  if (!export_traces(&export, format, sources, error) || !output_commit(output, error))
    return false;
  tell_of_gaps(&export, format);
  return true;
}

static int run(char **operands, GError **error) {
  return export_to_file(operands, error) ? 0 : EXIT_ERROR;
}

REGISTER_COMMAND(
        .name = "export", .operands = "TRACE…", .min_operands = 1, .max_operands = ANY_NUMBER,
        .summary = "Write a web page, or a file for Perfetto, pprof or Prometheus",
        .details = "Several traces merge by name and location. FILE appears whole or not at all.\n"
                   "Times and IDs are those that 'coinstr events' shows.",
        .examples = "  coinstr export -o report.html app.trace\n"
                    "  coinstr export --format perfetto --from 2s --to 2.5s -o app.pftrace 4242\n"
                    "  coinstr export --format pprof -o app.pb.gz traces/*.trace\n"
                    "  coinstr export --format prometheus --tag service=shop -o shop.prom 4242\n",
        .options = options, .run = run)
