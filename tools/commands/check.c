#include "commands/command.h"
#include "model/suppressions.h"
#include "support/text.h"
#include "support/units.h"
#include "views/common.h"
#include "watch/watch_loop.h"

#include <signal.h>
#include <string.h>

enum {
  THREAD_NAME_BYTES = 15,
  MAX_SECOND_LOOK_NS = 2000000000,
  RETRY_US = 2000,
  PATIENCE_US = 1000000,
};

static gboolean as_json, as_sarif, watches, shows_all;
static char **thread_names, **suppression_paths;

static const GOptionEntry options[] = {
    {"watch", 'w', 0, G_OPTION_ARG_NONE, &watches,
     "Follow running processes until they end or Ctrl-C, and name their blocking calls", NULL},
    {"thread", 't', 0, G_OPTION_ARG_FILENAME_ARRAY, &thread_names,
     "Only findings on this thread: a name, in which * matches anything, or an ID", "NAME"},
    {"suppressions", 's', 0, G_OPTION_ARG_FILENAME_ARRAY, &suppression_paths,
     "Silence the findings that the KIND:PATTERN lines of FILE match", "FILE"},
    {"all", 'a', 0, G_OPTION_ARG_NONE, &shows_all, "Show whole stacks, with library frames", NULL},
    JSON_OPTION(&as_json),
    {"sarif", 0, 0, G_OPTION_ARG_NONE, &as_sarif, "Write SARIF, for code-scanning tools", NULL},
    {0}};

struct check {
  struct findings *findings;
  GPtrArray *rules;
  GHashTable *suppressed;    // Identities of findings.
  GHashTable *found_threads; // Those of `thread_names` that some trace has.
  struct losses losses;
  struct unfinished unfinished;
};

// The kernel keeps only the start of a long name.
static bool is_thread(const char *wanted, const char *name, uint32_t tid) {
  return g_pattern_match_simple(wanted, name) || strcmp(wanted, format_number(tid).text) == 0 ||
         (strlen(name) == THREAD_NAME_BYTES && g_str_has_prefix(wanted, name));
}

static bool keeps(const struct finding *finding, const struct finding_moment *moment, void *data) {
  struct check *check = data;
  bool is_wanted = !thread_names;
  for (char **name = thread_names; name && *name; name++)
    is_wanted |= is_thread(*name, moment->thread_name, moment->tid);
  bool is_silenced = rules_silence(check->rules, finding, moment->thread_name);
  if (is_wanted && is_silenced)
    g_hash_table_add(check->suppressed, finding_identity(finding));
  return is_wanted && !is_silenced;
}

static finding_filter *chosen_filter(void) {
  return thread_names || suppression_paths ? keeps : NULL;
}

static void note_threads(struct check *check, struct trace *trace) {
  struct coinstr_thread_record thread;
  for (char **name = thread_names; name && *name; name++)
    for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREADS); i++)
      if (trace_copy(trace, COINSTR_POOL_THREADS, i, &thread) &&
          is_thread(*name, trace_thread_name(trace, thread.tid), thread.tid))
        g_hash_table_add(check->found_threads, *name);
}

static void note_ending(struct unfinished *unfinished, struct trace *trace, const char *source) {
  if (trace_status(trace) == TRACE_EXITED)
    return;
  g_autofree char *process = describe_process(trace);
  *unfinished = (struct unfinished){unfinished->count + 1, text_intern(process), source};
}

static void gather(struct check *check, struct watcher *watcher, const char *source) {
  note_ending(&check->unfinished, watcher_trace(watcher), source);
  watcher_add_findings(watcher, check->findings);
  note_threads(check, watcher_trace(watcher));
  losses_add(&check->losses, watcher_trace(watcher));
}

// A busy process soon forgets when a child ended, and then only a second look can show that the
// wait for it has lasted.
static void look_twice_if_need_be(struct watcher *watcher) {
  watcher_look(watcher);
  g_autoptr(Findings) first = findings_new(FINDINGS_BRIEF);
  watcher_add_findings(watcher, first);
  uint64_t stall_ns = trace_header(watcher_trace(watcher))->stall_ns;
  if (watcher_suspects_lost_wakeup(watcher) && stall_ns <= MAX_SECOND_LOOK_NS) {
    g_usleep(stall_ns / 1000 + RETRY_US);
    watcher_look(watcher);
  }
}

static bool examine(struct check *check, char **sources, GError **error) {
  for (; *sources; sources++) {
    struct trace *trace = trace_open(*sources, error);
    if (!trace)
      return false;
    g_autoptr(Watcher) watcher = watcher_new(trace, false);
    if (trace_status(trace) == TRACE_RUNNING)
      look_twice_if_need_be(watcher);
    gather(check, watcher, *sources);
  }
  return true;
}

// Rests, unless the user has had enough.
static bool rest(const sigset_t *stoppers, uint64_t ns) {
  struct timespec timeout = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
  return sigtimedwait(stoppers, NULL, &timeout) < 0;
}

// A process that has only just been started may not even have loaded its program.
static struct trace *await_trace(const char *source, const sigset_t *stoppers, GError **error) {
  gint64 start_us = g_get_monotonic_time();
  for (;; g_clear_error(error)) {
    struct trace *trace = trace_open(source, error);
    if (trace)
      return trace;
    gint64 waited_us = g_get_monotonic_time() - start_us;
    bool may_come = strstr((*error)->message, "no coroutine yet") ||
                    (strstr((*error)->message, "not instrumented") && waited_us < PATIENCE_US);
    if (!may_come || !rest(stoppers, (uint64_t)CLAMP(waited_us / 10, RETRY_US, 50000) * 1000))
      return NULL;
  }
}

static bool is_any_running(const GPtrArray *watchers) {
  for (unsigned i = 0; i < watchers->len; i++)
    if (!watcher_ended_for_ns(watchers->pdata[i]))
      return true;
  return false;
}

static void seal(struct watcher *watcher) {
  while (watcher_ended_for_ns(watcher) && watcher_ended_for_ns(watcher) < PATIENCE_US * 1000 &&
         !watcher_seal(watcher, 0))
    g_usleep(RETRY_US);
}

static bool watch(struct check *check, char **sources, GError **error) {
  sigset_t stoppers;
  sigemptyset(&stoppers);
  sigaddset(&stoppers, SIGINT);
  sigaddset(&stoppers, SIGTERM);
  sigprocmask(SIG_BLOCK, &stoppers, NULL);
  signal(SIGXFSZ, SIG_IGN);
  g_auto(WatchLoop) loop = {.style = {as_json || as_sarif ? stderr : stdout, shows_all},
                            .filter = chosen_filter(),
                            .filter_data = check};
  watch_loop_start(&loop);
  for (char **source = sources; *source; source++) {
    struct trace *trace = await_trace(*source, &stoppers, error);
    if (!trace)
      return false;
    g_ptr_array_add(loop.watchers, watcher_new(trace, true));
  }
  while (rest(&stoppers, watch_loop_round(&loop)) && is_any_running(loop.watchers) &&
         !ferror(stdout)) {
  }
  if (g_hash_table_size(loop.printed) && loop.style.out == stdout)
    puts("In all:\n");
  g_hash_table_remove_all(check->suppressed);
  for (unsigned i = 0; i < loop.watchers->len; i++) {
    watcher_look(loop.watchers->pdata[i]);
    seal(loop.watchers->pdata[i]);
    gather(check, loop.watchers->pdata[i], sources[i]);
  }
  sigprocmask(SIG_UNBLOCK, &stoppers, NULL);
  return true;
}

static void print_notices(const struct check *check) {
  const GPtrArray *problems = findings_problems(check->findings);
  for (unsigned i = 0; i < problems->len; i++)
    print_notice("%s", (const char *)problems->pdata[i]);
  for (unsigned i = 0; i < check->rules->len; i++) {
    const struct rule *rule = check->rules->pdata[i];
    if (!rule->is_used)
      print_notice("%s:%u: unused suppression: %s", rule->source, rule->line, rule->text);
  }
  for (char **name = thread_names; name && *name; name++)
    if (!g_hash_table_contains(check->found_threads, *name))
      print_notice("no thread '%s' ran a coroutine: 'coinstr report' lists those that did", *name);
}

static int print_verdict(const struct check *check, GError **error) {
  print_notices(check);
  struct verdict verdict = {findings_list(check->findings), g_hash_table_size(check->suppressed),
                            check->rules, check->losses, &check->unfinished};
  if (as_sarif)
    print_verdict_sarif(&verdict);
  else if (as_json)
    print_verdict_json(&verdict);
  else
    print_verdict_text(&verdict, (struct findings_style){stdout, shows_all});
  if (verdict.findings->len || !check->losses.damaged_traces)
    return verdict.findings->len ? EXIT_FINDINGS : 0;
  set_error(error, "a trace is damaged, so it may have had findings");
  return EXIT_ERROR;
}

static bool read_options(GPtrArray *rules, GError **error) {
  if (as_json && as_sarif)
    return set_error(error, "choose one of --json and --sarif");
  for (char **name = thread_names; name && *name; name++)
    if (!g_utf8_validate(*name, -1, NULL))
      return set_error(error, "the thread name '%s' is not UTF-8: give the thread's ID", *name);
  for (char **path = suppression_paths; path && *path; path++)
    if (!rules_read(rules, *path, error))
      return false;
  return true;
}

static int run(char **operands, GError **error) {
  g_autoptr(Findings) findings = findings_new(FINDINGS_FULL);
  g_autoptr(GPtrArray) rules = rules_new();
  g_autoptr(GHashTable) suppressed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) found_threads = g_hash_table_new(NULL, NULL);
  struct check check = {.findings = findings,
                        .rules = rules,
                        .suppressed = suppressed,
                        .found_threads = found_threads};
  findings_set_filter(findings, chosen_filter(), &check);
  if (!read_options(rules, error) || !(watches ? watch : examine)(&check, operands, error))
    return EXIT_ERROR;
  return print_verdict(&check, error);
}

REGISTER_COMMAND(
        .name = "check", .operands = "TRACE…", .min_operands = 1, .max_operands = ANY_NUMBER,
        .summary = "Find stalls, blocking calls, leaks and misused handles",
        .details = "The kinds are stall, blocking-call, leak, lost-wakeup, double-resume,\n"
                   "resume-after-destroy and lock-across-await. Several traces merge by name and\n"
                   "location. The exit status is 1 if there are findings.\n\n"
                   "The program's own COINSTR_OPTIONS set the thresholds: stall=100ms blocked=5ms.",
        .examples = "  coinstr record -o app.trace -- ./app; coinstr check app.trace\n"
                    "  coinstr check --watch --thread 'loop*' $(pidof app)\n"
                    "  coinstr check -s known.supp --sarif coinstr.*.trace > out.sarif\n",
        .options = options, .run = run)
