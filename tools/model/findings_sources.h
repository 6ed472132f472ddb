// How findings get from one trace into the merged list. Only the model's own files include it.
#ifndef COINSTR_MODEL_FINDINGS_SOURCES_H
#define COINSTR_MODEL_FINDINGS_SOURCES_H

#include "model/findings.h"

struct examination {
  struct findings *findings;
  struct trace *trace;
  struct observations *observations;
  struct live *live; // Made on first use, as are the symbols.
  struct symbols *symbols;
  GArray *stack; // Of struct stack_frame: the next submission's, innermost first.
};

// What one thread has for a finding. Its sites are the trace's.
struct submission {
  struct finding finding;
  struct finding_moment moment; // With no pid or name yet.
  uint32_t origin;
};

// Takes the examination's stack, and leaves it empty.
void submit(struct examination *examination, struct submission *submission);

// Appends a frame further out. `is_guess` says whether it may not be awaiting the one before.
void push_frame(struct examination *examination, const struct site *site, enum coinstr_state state,
                bool is_guess);
// Appends a live coroutine and those that await it.
void push_live_stack(struct examination *examination, const struct live_coroutine *innermost);

const struct live *examined_live(struct examination *examination);

static inline bool is_await(const struct site *site) {
  return site->kind == COINSTR_SITE_AWAIT || site->kind == COINSTR_SITE_YIELD ||
         site->kind == COINSTR_SITE_SWITCH;
}

static inline struct site await_or_definition(const struct site *site) {
  return is_await(site) ? *site : *site->entry;
}

// NULL for the unknown site.
static inline const struct site *known_site(struct trace *trace, uint32_t index) {
  const struct site *site = trace_site(trace, index);
  return site->kind ? site : NULL;
}

void find_recorded(struct examination *examination); // And what has not ended.
void find_races(struct examination *examination);
void find_leaks(struct examination *examination);
void find_lost_wakeups(struct examination *examination);

// Use g_free.
char *word_message(const struct finding *finding);
const char *word_advice(const struct finding *finding);

#endif
