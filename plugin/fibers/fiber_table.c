#include "fibers/fiber_table.h"

#include "fibers/fiber_file.h"
#include "support/names.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char built_in[] =
    "[libco]\n"
    "create co_create *handle _ entry _\n"
    "resume co_resume handle\n"
    "reset co_reset handle\n"
    "destroy co_release handle\n"
    "destroy co_free handle\n"
    "yield co_yield co_yield_ct co_yield_env co_poll co_cond_timedwait\n"
    "wait poll read write connect send recv sendto recvfrom gethostbyname\n"
    "exit co_yield_env in CoRoutineFunc\n"
    "inner co_enable_hook_sys # It marks a file whose calls may be hooked.\n"

    "[minicoro]\n"
    "create mco_create *handle *entry\n"
    "create mco_init handle *entry\n"
    "resume mco_resume handle\n"
    "destroy mco_destroy handle\n"
    "destroy mco_uninit handle\n"
    "yield mco_yield\n"
    "exit _mco_jumpout in _mco_main\n"
    "inner _mco_makectx _mco_switch\n"

    "[libaco]\n"
    "create aco_create _ _ _ entry _ returns handle\n"
    "resume aco_resume handle\n"
    "destroy aco_destroy handle\n"
    "yield acosw\n"
    "exit acosw\n"

    "[Boost.Context]\n"
    "spawn boost::context::fiber::fiber<* boost::context::callcc<*\n"
    "spawn std::*<boost::context::fiber[,>]*::emplace* std::make_*<boost::context::fiber,*\n"
    "switch boost::context::fiber::resume* boost::context::continuation::resume*\n"
    "yield boost::context::callcc<*\n"

    "[Boost.Coroutine2]\n"
    "spawn boost::coroutines2::*_coroutine<*>::pu??_coroutine<*\n"
    "spawn std::*<boost::coroutines2::*>::emplace* std::make_*<boost::coroutines2::*\n"
    "yield boost::coroutines2::*::operator() boost::coroutines2::*::iterator::operator[+=]*\n"
    "yield boost::coroutines2::*::pull_coroutine<*>::pull_coroutine<*\n"
    "exit boost::context::fiber::resume in boost::coroutines2::*::operator()\n"

    "[Boost.Fiber]\n"
    "spawn boost::fibers::fiber::fiber<* boost::fibers::async<*\n"
    "spawn std::*<boost::fibers::fiber[,>]*::emplace* std::make_*<boost::fibers::fiber,*\n"
    "yield boost::this_fiber::* boost::fibers::* std::*lock*<boost::fibers::*\n"
    "exit boost::fibers::context::terminate in boost::fibers::*\n"

    "[asio::spawn]\n"
    "spawn boost::asio::spawn<* asio::spawn<*\n"
    "yield boost::*<*basic_yield_context<* asio::*<*basic_yield_context<*\n"
    "exit boost::coroutines::*::jump in boost::coroutines::*_coroutine_object<*>::run\n"
    "exit *asio::*handler_work<*>::complete<* in *asio::*spawn_entry_point<*>::call*\n";

enum { MAX_WORDS = 32 };

static bool is(const char *word, const char *wanted) {
  return strcmp(word, wanted) == 0;
}

static void add_row(struct fiber_table *table, struct fiber_row row) {
  table->rows[table->count++] = row;
}

// These return what is wrong, or NULL.
static const char *parse_call(struct fiber_table *table, struct fiber_row row, char **words,
                              unsigned count) {
  row.function = words[0];
  if (count > 2 && row.role == ROLE_CREATE && is(words[count - 2], "returns") &&
      is(words[count - 1], "handle")) {
    row.handle.position = RESULT_OPERAND;
    count -= 2;
  }
  for (; row.parameters + 1 < count; row.parameters++) {
    const char *word = words[row.parameters + 1];
    struct operand operand = {(int)row.parameters, *word == '*' && row.role == ROLE_CREATE};
    if (is(word + operand.is_indirect, "handle"))
      row.handle = operand;
    else if (is(word + operand.is_indirect, "entry") && row.role == ROLE_CREATE)
      row.entry = operand;
    else if (!is(word, "_"))
      return "has a parameter other than handle or _, or for create, *handle, entry or *entry";
  }
  if (row.handle.position == NO_OPERAND)
    return "does not say which parameter is the handle";
  add_row(table, row);
  return NULL;
}

static const char *parse_rule(struct fiber_table *table, unsigned library, char **words,
                              unsigned count) {
  static const char *const roles[ROLE_COUNT] = {"create", "resume", "reset", "destroy", "yield",
                                                "switch", "wait",   "exit",  "spawn",   "inner"};
  struct fiber_row row = {.library = library, .handle = {NO_OPERAND, false}};
  row.entry = row.handle;
  while (row.role < ROLE_COUNT && !is(words[0], roles[row.role]))
    row.role++;
  if (row.role == ROLE_COUNT)
    return "does not start with a role, such as create, resume, destroy, yield or exit";
  if (count > 2 && is(words[count - 2], "in")) {
    row.caller = words[count - 1];
    count -= 2;
  }
  if (count < 2)
    return "names no function";
  if (row.role <= ROLE_DESTROY)
    return parse_call(table, row, words + 1, count - 1);
  for (unsigned i = 1; i < count; i++) {
    row.function = words[i];
    add_row(table, row);
  }
  return NULL;
}

// Gives the number of the line at fault.
static const char *parse(struct fiber_table *table, char *text, unsigned *line_number) {
  unsigned library = table->count;
  for (char *line = NULL; (line = strsep(&text, "\n"));) {
    ++*line_number;
    char *words[MAX_WORDS];
    unsigned count = 0;
    for (char *word = NULL; (word = strsep(&line, " \t\r")) && *word != '#';) {
      if (count == MAX_WORDS)
        return "has more than 32 words";
      if (*word)
        words[count++] = word;
    }
    const char *problem = NULL;
    if (count && *words[0] == '[')
      library = table->count;
    else if (count && (problem = parse_rule(table, library, words, count)))
      return problem;
  }
  return NULL;
}

struct fiber_table fiber_table_load(LLVMContextRef context) {
  char *own = fiber_file_read(context);
  size_t bytes = sizeof built_in + strlen(own) + 1;
  struct fiber_table table = {coinstr_allocate(bytes / 2, sizeof *table.rows), 0,
                              coinstr_allocate(bytes, 1)};
  memcpy(table.text, built_in, sizeof built_in);
  memcpy(table.text + sizeof built_in, own, bytes - sizeof built_in);
  free(own);
  unsigned line = 0;
  parse(&table, table.text, &line);
  line = 0;
  const char *problem = parse(&table, table.text + sizeof built_in, &line);
  if (problem)
    fiber_file_refuse(context, line, problem);
  return table;
}

void fiber_table_free(struct fiber_table *table) {
  free(table->rows);
  free(table->text);
}

// A mangled name spells out each identifier, so most functions need no demangling.
static bool may_match(const char *glob, const char *symbol, size_t size) {
  for (const char *at = glob; *at;) {
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
      length++;
    bool is_spelt = length > strlen("std") && !ir_starts_with(at, "operator");
    if (is_spelt && !memmem(symbol, size, at, length))
      return false;
    at += *at == '[' ? strcspn(at, "]") : length ? length : 1;
  }
  return true;
}

bool fiber_glob_matches(const char *glob, LLVMValueRef function, char **name) {
  size_t size = 0;
  const char *symbol = LLVMGetValueName2(function, &size);
  if (!may_match(glob, symbol, size))
    return false;
  if (!*name)
    *name = readable_name(symbol + (*symbol == '\1'), COINSTR_NAME_QUALIFIED);
  return fnmatch(glob, *name, 0) == 0;
}
