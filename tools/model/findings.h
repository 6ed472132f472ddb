// What is wrong in any number of traces: what their runtimes noted, what their last state shows and
// what a watcher added. Findings merge by name and location, and outlive their traces.
//
//   g_autoptr(Findings) findings = findings_new(FINDINGS_FULL);
//   findings_add(findings, trace);
//   const GPtrArray *list = findings_list(findings);
#ifndef COINSTR_MODEL_FINDINGS_H
#define COINSTR_MODEL_FINDINGS_H

#include "reader/records.h"

// The gravest first.
enum finding_kind {
  FINDING_RESUME_AFTER_DESTROY,
  FINDING_DOUBLE_RESUME,
  FINDING_LOCK_ACROSS_AWAIT,
  FINDING_LOST_WAKEUP,
  FINDING_BLOCKING_CALL,
  FINDING_STALL,
  FINDING_LEAK,
  FINDING_KIND_COUNT
};

// "stall", "blocking-call" and so on.
const char *finding_kind_name(enum finding_kind kind);

// The worst occurrence on one thread. Its times are on the clock of its own trace.
struct finding_moment {
  uint32_t pid;
  uint32_t tid;
  const char *thread_name;
  uint64_t id; // The coroutine's, or 0.
  uint64_t ended_ns;
  uint64_t ns; // How long it had lasted by then; 0 for a kind that has no duration.
};

// Its strings are valid UTF-8, but not yet terminal-safe.
struct finding {
  enum finding_kind kind;
  struct site site;    // The coroutine at fault: its await, or else its definition.
  const char *message; // What happened, how often and how badly.
  const char *advice;
  uint64_t count;
  uint64_t total_ns;
  uint64_t max_ns;
  uint64_t bytes;  // Of leaked frames.
  GArray *moments; // Of struct finding_moment, the worst first.
  GArray *stack;   // Of struct site: the worst occurrence's async stack, innermost first.
};

enum findings_depth {
  FINDINGS_BRIEF, // Enough to count them: opens no binary.
  FINDINGS_FULL,
};

struct findings;

struct findings *findings_new(enum findings_depth depth);
void findings_free(struct findings *findings);
typedef struct findings Findings; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

void findings_add(struct findings *findings, struct trace *trace);

// Of struct finding, by kind and then the worst first. Valid until the next findings_add.
const GPtrArray *findings_list(struct findings *findings);

#endif
