// Any ignore list gives rules or a message. FUZZ_RUNS sets the number of inputs.
// RUN: %clangxx -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
// RUN:   -isystem "$(llvm-config --includedir)" -I%src/plugin %s %src/plugin/support/ignore_list.cpp \
// RUN:   $(llvm-config --ldflags --libs) -o fuzz
// RUN: mkdir seeds; printf '# note\r\n[coinstr]\nfun:shop::*\n  src: */{a,b}[0-9].cpp\n' > seeds/rules
// RUN: ASAN_OPTIONS=allow_user_poisoning=0 ./fuzz -seed=1 -runs=${FUZZ_RUNS:-20000} seeds

#include "support/ignore_list.h"

#include <cassert>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *error = nullptr;
  coinstr_ignore_list *list = coinstr_ignore_list_parse((const char *)data, size, &error);
  assert(list ? !error : error && *error);
  if (list) {
    coinstr_ignore_list_has(list, "fun", "shop::sell");
    coinstr_ignore_list_has(list, "src", "/src/a1.cpp");
  }
  coinstr_ignore_list_free(list);
  std::free(error);
  return 0;
}
