// What is wrong in any number of traces: what their runtimes noted, what their last state shows and
// what a watcher added. Findings merge by name and location, and outlive their traces.
//
//   g_autoptr(Findings) findings = findings_new(FINDINGS_FULL);
//   findings_add(findings, trace);
//   const GPtrArray *list = findings_list(findings);
#ifndef COINSTR_MODEL_FINDINGS_H
#define COINSTR_MODEL_FINDINGS_H

#include "model/observations.h"
#include "model/stacks.h"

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

// What a finding's two `places` are is given here. Either may be NULL.
enum finding_cause {
  CAUSE_SLICE,      // Where it began, and where it ended.
  CAUSE_OPEN_SLICE, // Where it began.
  CAUSE_AWAIT_SUSPEND,
  CAUSE_OPEN_AWAIT_SUSPEND,
  CAUSE_CHAIN,
  CAUSE_RESUMED_RUNNING,  // The second resume, and the first.
  CAUSE_RESUMED_FINISHED, // The resume, and where it had finished.
  CAUSE_RESUMED_DEAD,     // The resume, and the destroy.
  CAUSE_DESTROYED_DEAD,   // The second destroy, and the first.
  CAUSE_LOCK,
  CAUSE_CHILD_FINISHED,  // The child's function.
  CAUSE_CHILD_DESTROYED, // Where the child stood, and the destroy.
  CAUSE_NEVER_STARTED,
  CAUSE_STILL_SUSPENDED, // The innermost await in the user's code, if that is another's.
  CAUSE_NEVER_DESTROYED,
  CAUSE_COUNT
};

// Its strings are valid UTF-8, but not yet terminal-safe.
struct finding {
  enum finding_kind kind;
  enum finding_cause cause;
  struct site site; // The coroutine at fault: its await, or else its definition.
  const struct site *places[2];
  const char *message; // What happened, how often and how badly.
  const char *advice;
  uint64_t count;
  uint64_t total_ns;
  uint64_t max_ns;
  uint64_t bytes; // Of leaked frames, and their number.
  uint64_t frames;
  bool is_ongoing;         // A stall or a blocking call that had not ended.
  const char *unlocked_on; // Another thread that then unlocked the lock, or NULL.
  GArray *moments;         // Of struct finding_moment, the worst first.
  // The worst occurrence's async stack, from its innermost frame, and the call that blocked.
  struct stack_frame *stack;
  struct blocking_call call;
  GPtrArray *creations; // For a leak, some of the creating calls: arrays of struct native_frame.
};

// What one of its places is to the finding: "resumed here".
const char *finding_place_role(const struct finding *finding, unsigned index);

enum findings_depth {
  FINDINGS_BRIEF, // Enough to count them: opens no binary.
  FINDINGS_FULL,
};

struct findings;

struct findings *findings_new(enum findings_depth depth);
void findings_free(struct findings *findings);
typedef struct findings Findings; // For g_autoptr.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Findings, findings_free)

// Sees what one thread of one trace has for a finding, before it is merged and so with no message,
// and says whether to keep it.
typedef bool finding_filter(const struct finding *finding, const struct finding_moment *moment,
                            void *data);
void findings_set_filter(struct findings *findings, finding_filter *filter, void *data);

void findings_add(struct findings *findings, struct trace *trace);

// The same, with what a watcher has seen so far. It updates the orphans.
void findings_add_watched(struct findings *findings, struct trace *trace,
                          struct observations *observations);

// Equal for findings that would merge. Use g_free.
char *finding_identity(const struct finding *finding);

// A sentence for each binary that was needed to name a creating call, but could not be used.
const GPtrArray *findings_problems(const struct findings *findings);

// Of struct finding, by kind and then the worst first. Valid until the next findings_add.
const GPtrArray *findings_list(struct findings *findings);

#endif
