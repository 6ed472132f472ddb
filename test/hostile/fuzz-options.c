// Any COINSTR_OPTIONS leaves every option within its limits. FUZZ_RUNS sets the number of inputs.
// RUN: %clang -g -O1 -D_GNU_SOURCE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
// RUN:   -I%src/runtime %s %src/runtime/base/options.c %src/runtime/base/text.c -o fuzz
// RUN: mkdir seeds; printf 'output="a b",history=1.5G:stall=2ms blocked=1us' > seeds/sizes
// RUN: printf 'creation_stack=8 enabled=yes run_id=7' > seeds/numbers
// RUN: ./fuzz -seed=1 -runs=${FUZZ_RUNS:-50000} seeds

#include "base/options.h"
#include "base/warn.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

void coinstr_warn(const char *const *strings) {
  for (; *strings; strings++)
    assert(strlen(*strings) < 256);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct options options;
  char *text = strndup((const char *)data, size);
  coinstr_parse_options(&options, text);
  assert(options.output[0] && strlen(options.output) < sizeof options.output);
  assert(options.history < 65ULL << 30 && options.creation_stack <= MAX_CREATION_STACK);
  assert(options.stall > 0 && options.blocked > 0);
  free(text);
  return 0;
}
