// Rules that silence findings, one a line as the sanitizers have them. See docs/findings.md.
#ifndef COINSTR_MODEL_SUPPRESSIONS_H
#define COINSTR_MODEL_SUPPRESSIONS_H

#include "model/findings.h"

enum rule_scope { SCOPE_FUNCTION = 1, SCOPE_FILE = 2, SCOPE_THREAD = 4 };

struct rule {
  char *source; // The file, the line and the rule as it is written there.
  unsigned line;
  char *text;
  unsigned kinds;   // A bit for each finding_kind.
  unsigned scopes;  // Of rule_scope.
  unsigned at_line; // 0 for any.
  char **pieces;    // The pattern's text between its stars.
  bool is_anchored_at_start;
  bool is_anchored_at_end;
  bool is_used;
};

// Of struct rule.
GPtrArray *rules_new(void);

bool rules_read(GPtrArray *rules, const char *path, GError **error);
bool rules_parse(GPtrArray *rules, const char *source, const char *text, size_t size,
                 GError **error);

// Whether any rule matches. Each that does is marked as used.
bool rules_silence(GPtrArray *rules, const struct finding *finding, const char *thread_name);

#endif
