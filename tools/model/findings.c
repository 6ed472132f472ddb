#include "model/findings.h"

struct findings {
  GPtrArray *list;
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

struct findings *findings_new(enum findings_depth depth G_GNUC_UNUSED) {
  struct findings *findings = g_new(struct findings, 1);
  findings->list = g_ptr_array_new();
  return findings;
}

void findings_free(struct findings *findings) {
  g_ptr_array_unref(findings->list);
  g_free(findings);
}

void findings_add(struct findings *findings G_GNUC_UNUSED, struct trace *trace G_GNUC_UNUSED) {}

const GPtrArray *findings_list(struct findings *findings) {
  return findings->list;
}
