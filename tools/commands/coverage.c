#include "views/coverage.h"
#include "commands/command.h"
#include "support/output.h"
#include "views/common.h"

static gboolean as_json, show_all, only_user_code, by_line;
static char *coroutine, *filter, *lcov_path;

static const GOptionEntry options[] = {
    {"coroutine", 'c', 0, G_OPTION_ARG_FILENAME, &coroutine,
     "Count only under coroutines whose name or file has TEXT", "TEXT"},
    {"filter", 'f', 0, G_OPTION_ARG_FILENAME, &filter, "Keep functions whose name or file has TEXT",
     "TEXT"},
    {"lines", 'l', 0, G_OPTION_ARG_NONE, &by_line, "Give each line a row", NULL},
    {"all", 'a', 0, G_OPTION_ARG_NONE, &show_all, "Show the code of libraries too", NULL},
    {"no-libraries", 0, 0, G_OPTION_ARG_NONE, &only_user_code,
     "Keep only your own code, in JSON and lcov files too", NULL},
    {"lcov", 0, 0, G_OPTION_ARG_FILENAME, &lcov_path,
     "Write FILE for genhtml; - is standard output", "FILE"},
    JSON_OPTION(&as_json),
    {0}};

static bool save_lcov(const struct coverage_view *view, GError **error) {
  g_autoptr(Output) output = output_open(lcov_path, 0666, error);
  if (!output)
    return false;
  if (!write_lcov(view, output_stream(output)))
    return set_error(error, "there are no source lines to write: %s",
                     filter ? "build with -g, or change --filter" : "build with -g");
  print_losses(stderr, &view->coverage->losses);
  return output_commit(output, error);
}

static bool check_options(GError **error) {
  if (as_json && lcov_path)
    return set_error(error, "choose one of --json and --lcov");
  if (show_all && only_user_code)
    return set_error(error, "choose one of --all and --no-libraries");
  return true;
}

static int run(char **operands, GError **error) {
  g_autoptr(Coverage) coverage =
      check_options(error) ? coverage_read(operands, coroutine, error) : NULL;
  if (!coverage)
    return EXIT_ERROR;
  if (coroutine && !coverage->coroutines->len)
    print_notice("nothing ran under a coroutine that matches '%s'", coroutine);
  struct coverage_view view = {.coverage = coverage,
                               .filter = filter,
                               .with_libraries =
                                   !only_user_code && (show_all || filter || as_json || lcov_path),
                               .by_line = by_line};
  if (lcov_path)
    return save_lcov(&view, error) ? 0 : EXIT_ERROR;
  (as_json ? print_coverage_json : print_coverage_text)(&view);
  return 0;
}

REGISTER_COMMAND(
        .name = "coverage", .operands = "TRACE…", .min_operands = 1, .max_operands = ANY_NUMBER,
        .summary = "Show which code each coroutine ran, and what never ran",
        .details = "Needs a build with -fsanitize-coverage=trace-pc-guard. Counts of lines are\n"
                   "truest at -O0. Several traces merge.",
        .examples = "  coinstr coverage app.trace\n"
                    "  coinstr coverage --coroutine session --lines app.trace\n"
                    "  coinstr coverage --lcov app.info traces/*.trace && genhtml app.info\n",
        .options = options, .run = run)
