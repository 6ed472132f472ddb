// Parses an arbitrary suppressions file, and tries its rules on a finding.
#include "model/suppressions.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  g_autoptr(GPtrArray) rules = rules_new();
  g_autoptr(GError) error = NULL;
  if (rules_parse(rules, "rules", (const char *)data, size, &error) == (error != NULL))
    abort();
  struct site site = {.function = "shop::load(int) const", .file = "/src/shop.cpp", .line = 7};
  g_autoptr(GArray) frames = native_frames_new();
  struct native_frame frame = {.function = "read", .file = "", .module = "/lib/libc.so.6"};
  g_array_append_val(frames, frame);
  struct finding finding = {.kind = FINDING_STALL,
                            .site = site,
                            .stack = &(struct stack_frame){.site = &site},
                            .call = {.frames = frames}};
  bool is_silenced = rules_silence(rules, &finding, "loop"), is_any_used = false;
  for (unsigned i = 0; i < rules->len; i++)
    is_any_used |= ((const struct rule *)rules->pdata[i])->is_used;
  if (is_silenced != is_any_used)
    abort();
  return 0;
}
