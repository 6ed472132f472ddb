// Findings as a compiler's diagnostics, as JSON and as SARIF.
#ifndef COINSTR_VIEWS_FINDINGS_H
#define COINSTR_VIEWS_FINDINGS_H

#include "model/findings.h"
#include "reader/losses.h"
#include "support/json_writer.h"

struct findings_style {
  FILE *out;
  bool all; // Whole stacks, with library frames.
};

void print_finding(const struct finding *finding, struct findings_style style);

// The processes that have not exited normally, and so have no leaks.
struct unfinished {
  unsigned count;
  const char *process; // A description of the last, and its TRACE.
  const char *source;
};

// What `check` has to say.
struct verdict {
  const GPtrArray *findings;
  unsigned suppressed;
  const GPtrArray *rules; // Of struct rule.
  struct losses losses;
  const struct unfinished *unfinished;
};

void print_verdict_text(const struct verdict *verdict, struct findings_style style);
void print_verdict_json(const struct verdict *verdict);
void print_verdict_sarif(const struct verdict *verdict);

void json_finding(struct json_writer *json, const struct finding *finding);

// The part of a path below the current directory, or else all of it.
const char *relative_path(const char *path);

#endif
