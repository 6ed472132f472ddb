#include "commands/command.h"
#include "model/coverage.h"
#include "model/link_names.h"
#include "support/output.h"
#include "support/text.h"
#include "views/common.h"

static char *output_path, *program_path;

static const GOptionEntry options[] = {{"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path,
                                        "Write FILE, not standard output", "FILE"},
                                       {"for", 0, 0, G_OPTION_ARG_FILENAME, &program_path,
                                        "Keep PROGRAM's symbols, and spell them as it does",
                                        "PROGRAM"},
                                       {0}};

struct order {
  GPtrArray *symbols;
  GHashTable *listed;
  GHashTable *link_names; // With --for.
  bool has_guards;
  struct losses losses;
};

static int compare_first_uses(const void *left, const void *right) {
  const struct coinstr_guard_record *a = left, *b = right;
  return (a->first_use > b->first_use) - (a->first_use < b->first_use);
}

static void add_symbol(void *symbol, void *data) {
  struct order *order = data;
  const char *name = g_intern_string(text_safe(symbol));
  if (*name && g_hash_table_add(order->listed, (void *)name))
    g_ptr_array_add(order->symbols, (void *)name);
}

static void add_function(struct order *order, const char *symbol) {
  GPtrArray *linked = order->link_names ? g_hash_table_lookup(order->link_names, symbol) : NULL;
  if (linked)
    g_ptr_array_foreach(linked, add_symbol, order);
  else if (!order->link_names)
    add_symbol((void *)symbol, order);
}

static bool add_trace(struct trace *trace, void *data, GError **error) {
  (void)error;
  struct order *order = data;
  struct coinstr_guard_record record;
  g_autoptr(GArray) used = g_array_new(false, false, sizeof record);
  for (uint32_t i = trace_count(trace, COINSTR_POOL_GUARDS); i > 0; i--) {
    order->has_guards = true;
    if (trace_copy(trace, COINSTR_POOL_GUARDS, i, &record) && record.first_use)
      g_array_append_val(used, record);
  }
  g_array_sort(used, compare_first_uses);
  for (unsigned i = 0; i < used->len; i++) {
    uint32_t symbol = g_array_index(used, struct coinstr_guard_record, i).symbol;
    add_function(order, trace_string(trace, symbol));
  }
  losses_add(&order->losses, trace);
  return true;
}

static bool write_order(const struct order *order, GError **error) {
  g_autoptr(Output) output = output_open(output_path ? output_path : "-", 0666, error);
  if (!output)
    return false;
  for (unsigned i = 0; i < order->symbols->len; i++)
    fprintf(output_stream(output), "%s\n", (const char *)order->symbols->pdata[i]);
  print_losses(stderr, &order->losses);
  return output_commit(output, error);
}

static int run(char **operands, GError **error) {
  g_autoptr(GPtrArray) symbols = g_ptr_array_new();
  g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) link_names = program_path ? read_link_names(program_path, error) : NULL;
  if (program_path && !link_names)
    return EXIT_ERROR;
  struct order order = {.symbols = symbols, .listed = listed, .link_names = link_names};
  bool is_written = trace_for_each(operands, add_trace, &order, error) &&
                    (order.has_guards || set_no_guards_error(operands, error)) &&
                    write_order(&order, error);
  return is_written ? 0 : EXIT_ERROR;
}

REGISTER_COMMAND(
        .name = "order", .operands = "TRACE…", .min_operands = 1, .max_operands = ANY_NUMBER,
        .summary = "List functions in order of first use, for the linker",
        .details =
            "Needs a build with -fsanitize-coverage=trace-pc-guard. Each further trace adds\n"
            "the symbols that are new in it. The build that is to be ordered needs\n"
            "-ffunction-sections. If it uses ThinLTO, which renames some functions, link it\n"
            "once and name the result with --for.",
        .examples = "  coinstr order -o app.order app.trace\n"
                    "  clang++ -O2 -ffunction-sections app.cpp -fuse-ld=lld \\\n"
                    "    -Wl,--symbol-ordering-file=app.order\n",
        .options = options, .run = run)
