// Merges what each trace submits.
#include "model/findings_sources.h"
#include "model/totals_index.h"
#include "reader/names.h"

#include <string.h>

enum { MAX_STACK_DEPTH = 256, MAX_CREATIONS = 4, NAMING_TRACES = 4 };

struct row {
  struct finding finding;
  unsigned first_trace;
  GHashTable *threads; // Of the latest trace: one more than the index of each tid's moment.
  unsigned latest_trace;
};

struct findings {
  enum findings_depth depth;
  finding_filter *filter;
  void *filter_data;
  unsigned traces;
  struct totals *sites; // Keeps sites and strings, and makes equal sites of all traces one.
  GHashTable *rows;     // By identity.
  GPtrArray *list;
  GPtrArray *problems;
};

const char *finding_kind_name(enum finding_kind kind) {
  static const char *const names[] = {"resume-after-destroy",
                                      "double-resume",
                                      "lock-across-await",
                                      "lost-wakeup",
                                      "blocking-call",
                                      "stall",
                                      "leak"};
  return names[kind];
}

static void free_row(void *pointer) {
  struct row *row = pointer;
  g_array_unref(row->finding.moments);
  g_ptr_array_unref(row->finding.creations);
  blocking_call_clear(&row->finding.call);
  g_free(row->finding.stack);
  g_hash_table_unref(row->threads);
  g_free(row);
}

struct findings *findings_new(enum findings_depth depth) {
  struct findings *findings = g_new(struct findings, 1);
  *findings =
      (struct findings){.depth = depth,
                        .sites = totals_new(),
                        .rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_row),
                        .list = g_ptr_array_new(),
                        .problems = g_ptr_array_new()};
  return findings;
}

void findings_free(struct findings *findings) {
  if (!findings)
    return;
  g_ptr_array_unref(findings->problems);
  g_ptr_array_unref(findings->list);
  g_hash_table_unref(findings->rows);
  totals_free(findings->sites);
  g_free(findings);
}

void findings_set_filter(struct findings *findings, finding_filter *filter, void *data) {
  findings->filter = filter;
  findings->filter_data = data;
}

const struct live *examined_live(struct examination *examination) {
  if (!examination->live)
    examination->live = live_new(examination->trace);
  return examination->live;
}

void push_frame(struct examination *examination, const struct site *site, enum coinstr_state state,
                bool is_guess) {
  GArray *stack = examination->stack;
  if (stack->len)
    g_array_index(stack, struct stack_frame, stack->len - 1).is_guess = is_guess;
  struct stack_frame frame = {.site = site, .state = state};
  g_array_append_val(stack, frame);
}

void push_live_stack(struct examination *examination, const struct live_coroutine *innermost) {
  bool is_guess = false;
  for (const struct live_coroutine *at = innermost; at && examination->stack->len < MAX_STACK_DEPTH;
       at = at->waiter) {
    push_frame(examination, at->site, at->state, is_guess);
    is_guess = at->waiter_is_guess;
  }
}

static struct stack_frame *link_frames(struct stack_frame *frames, unsigned count) {
  for (unsigned i = count; i-- > 0;) {
    struct stack_frame *frame = &frames[i];
    frame->outer = i + 1 < count ? frame + 1 : NULL;
    frame->is_user_code = site_is_user_code(frame->site);
    frame->has_user_code = frame->is_user_code || (frame->outer && frame->outer->has_user_code);
    frame->depth = count - i;
  }
  return count ? frames : NULL;
}

static const struct site *keep_site(struct findings *findings, const struct site *site) {
  return site ? &site_row(findings->sites, site)->site : NULL;
}

static void append_site(GString *identity, const struct site *site) {
  if (site)
    g_string_append_printf(identity, "%s %s:%u:%u %u %u", site->function, site->file, site->line,
                           site->column, site->kind, site->line ? 0 : site->ordinal);
  g_string_append_c(identity, '\n');
}

char *finding_identity(const struct finding *finding) {
  GString *identity = g_string_new(NULL);
  g_string_printf(identity, "%u %u ", finding->kind, finding->cause);
  append_site(identity, &finding->site);
  append_site(identity, finding->places[0]);
  append_site(identity, finding->places[1]);
  return g_string_free(identity, false);
}

static struct row *add_row(struct findings *findings, const struct finding *first) {
  struct row *row = g_new0(struct row, 1);
  row->finding = (struct finding){
      .kind = first->kind,
      .cause = first->cause,
      .site = *keep_site(findings, &first->site),
      .places = {keep_site(findings, first->places[0]), keep_site(findings, first->places[1])},
      .moments = g_array_new(false, false, sizeof(struct finding_moment)),
      .creations = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
  row->first_trace = findings->traces;
  row->threads = g_hash_table_new(NULL, NULL);
  g_hash_table_insert(findings->rows, finding_identity(first), row);
  g_ptr_array_add(findings->list, row);
  return row;
}

static void merge_moment(struct findings *findings, struct row *row, struct finding_moment moment) {
  if (row->latest_trace != findings->traces)
    g_hash_table_remove_all(row->threads);
  row->latest_trace = findings->traces;
  moment.thread_name = totals_keep(findings->sites, moment.thread_name);
  GArray *moments = row->finding.moments;
  void *tid = GUINT_TO_POINTER(moment.tid);
  unsigned position = GPOINTER_TO_UINT(g_hash_table_lookup(row->threads, tid));
  if (!position) {
    g_array_append_val(moments, moment);
    g_hash_table_insert(row->threads, tid, GUINT_TO_POINTER(moments->len));
  } else if (moment.ns > g_array_index(moments, struct finding_moment, position - 1).ns) {
    g_array_index(moments, struct finding_moment, position - 1) = moment;
  }
}

static bool is_same_call(const GArray *a, const GArray *b) {
  const struct native_frame *first = native_user_frame(a), *second = native_user_frame(b);
  return first->function == second->function && first->file == second->file &&
         first->line == second->line;
}

static void merge_creation(GPtrArray *kept, GArray *frames) {
  for (unsigned i = 0; i < kept->len; i++)
    if (is_same_call(kept->pdata[i], frames))
      return;
  if (kept->len < MAX_CREATIONS)
    g_ptr_array_add(kept, g_array_copy(frames));
}

static void keep_stack(struct findings *findings, struct finding *kept,
                       const struct stack_frame *stack) {
  unsigned count = stack ? stack->depth : 0;
  g_free(kept->stack);
  kept->stack = g_memdup2(stack, count * sizeof *stack);
  for (unsigned i = 0; i < count; i++)
    kept->stack[i].site = keep_site(findings, stack[i].site);
  link_frames(kept->stack, count);
}

static void merge(struct findings *findings, struct finding *kept, const struct finding *more) {
  if (!kept->count || more->max_ns > kept->max_ns)
    keep_stack(findings, kept, more->stack);
  if (more->call.name && (!kept->call.name || more->max_ns > kept->max_ns))
    blocking_call_assign(&kept->call, &more->call);
  kept->count += more->count;
  kept->total_ns += more->total_ns;
  kept->max_ns = MAX(kept->max_ns, more->max_ns);
  kept->bytes += more->bytes;
  kept->frames += more->frames;
  kept->is_ongoing |= more->is_ongoing;
  if (more->unlocked_on)
    kept->unlocked_on = totals_keep(findings->sites, more->unlocked_on);
  if (more->creations->len)
    merge_creation(kept->creations, more->creations->pdata[0]);
}

// Binaries are slow to open, so of many traces only the first few with a leak name its creation.
static void name_creation(struct examination *examination, const struct submission *submission,
                          const struct row *row) {
  const struct findings *findings = examination->findings;
  if (!submission->origin || findings->depth == FINDINGS_BRIEF ||
      (row && findings->traces - row->first_trace >= NAMING_TRACES && !findings->filter))
    return;
  if (!examination->symbols)
    examination->symbols = symbols_new(examination->trace);
  const GArray *frames =
      symbols_of_creation(examination->symbols, submission->origin, submission->finding.site.entry);
  if (frames->len)
    g_ptr_array_add(submission->finding.creations, (void *)frames);
}

void submit(struct examination *examination, struct submission *submission) {
  struct findings *findings = examination->findings;
  struct finding *finding = &submission->finding;
  struct finding_moment moment = submission->moment;
  moment.pid = trace_header(examination->trace)->pid;
  moment.thread_name = trace_thread_name(examination->trace, moment.tid);
  finding->stack = link_frames((void *)examination->stack->data, examination->stack->len);
  g_autoptr(GPtrArray) creations = finding->creations = g_ptr_array_new();
  g_autofree char *identity = finding_identity(finding);
  struct row *row = g_hash_table_lookup(findings->rows, identity);
  name_creation(examination, submission, row);
  if (!findings->filter || findings->filter(finding, &moment, findings->filter_data)) {
    row = row ? row : add_row(findings, finding);
    merge(findings, &row->finding, finding);
    merge_moment(findings, row, moment);
  }
  g_array_set_size(examination->stack, 0);
}

static void keep_problems(struct findings *findings, const struct symbols *symbols) {
  const GPtrArray *problems = symbols_problems(symbols);
  for (unsigned i = 0; i < problems->len; i++) {
    const char *problem = totals_keep(findings->sites, problems->pdata[i]);
    if (!g_ptr_array_find(findings->problems, problem, NULL))
      g_ptr_array_add(findings->problems, (void *)problem);
  }
}

void findings_add_watched(struct findings *findings, struct trace *trace,
                          struct observations *observations) {
  g_autoptr(GArray) stack = g_array_new(false, false, sizeof(struct stack_frame));
  struct examination examination = {
      .findings = findings, .trace = trace, .observations = observations, .stack = stack};
  findings->traces++;
  find_recorded(&examination);
  find_races(&examination);
  find_lost_wakeups(&examination);
  find_leaks(&examination);
  if (examination.symbols)
    keep_problems(findings, examination.symbols);
  g_clear_pointer(&examination.symbols, symbols_free);
  g_clear_pointer(&examination.live, live_free);
}

void findings_add(struct findings *findings, struct trace *trace) {
  g_autoptr(Observations) observations = observations_of(trace);
  findings_add_watched(findings, trace, observations);
}

const GPtrArray *findings_problems(const struct findings *findings) {
  return findings->problems;
}

static int descending(uint64_t a, uint64_t b) {
  return (a < b) - (a > b);
}

static int compare_moments(const void *a, const void *b) {
  return descending(((const struct finding_moment *)a)->ns, ((const struct finding_moment *)b)->ns);
}

static uint64_t gravity(const struct finding *finding) {
  if (finding->kind == FINDING_LEAK)
    return finding->bytes;
  return finding->total_ns ? finding->total_ns : finding->count;
}

static int compare_findings(const void *left, const void *right) {
  const struct finding *a = *(void *const *)left, *b = *(void *const *)right;
  int order = descending(b->kind, a->kind);
  order = order ? order : descending(gravity(a), gravity(b));
  order = order ? order : strcmp(a->site.file, b->site.file);
  return order ? order : descending(b->site.line, a->site.line);
}

const GPtrArray *findings_list(struct findings *findings) {
  for (unsigned i = 0; i < findings->list->len; i++) {
    struct finding *finding = findings->list->pdata[i];
    g_array_sort(finding->moments, compare_moments);
    g_autofree char *message = word_message(finding);
    finding->message = totals_keep(findings->sites, message);
    finding->advice = word_advice(finding);
  }
  g_ptr_array_sort(findings->list, compare_findings);
  return findings->list;
}
