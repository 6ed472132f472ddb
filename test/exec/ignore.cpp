// COINSTR_IGNORE and the ignore list leave coroutines out, and those around them stay right.
// DEFINE: %{run} = %clangxx -g %instrument %s %runtime -o app; rm -f trace; \
// DEFINE:   COINSTR_OPTIONS=output=trace ./app; %python -m check_replay trace; \
// DEFINE:   %python -m show_counts trace | FileCheck %s --implicit-check-not=function
// RUN: %{run} --check-prefixes=HEADER,NOISY,KEPT

// RUN: printf 'fun:noisy::*\n' > list
// RUN: COINSTR_IGNORELIST=list %{run} --check-prefixes=HEADER,KEPT

// Sanitizers match mangled names, so a list written for them works too.
// RUN: printf 'fun:_ZN5noisy4pollEv\n' > list
// RUN: COINSTR_IGNORELIST=list %{run} --check-prefixes=HEADER,KEPT

// RUN: printf '\xef\xbb\xbfsrc:*/Inputs/vendor*\r\n\r\n# Too busy.\r\nfun:*poll*' > list
// RUN: COINSTR_IGNORELIST=list %{run} --check-prefixes=KEPT

// RUN: COINSTR_IGNORELIST=missing not %clangxx %instrument -c %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MISSING
// MISSING: missing{{.*}}No such file

#include "Inputs/vendor.h"

#include <coinstr.h>

// HEADER: function vendor() {{.*}} created=1 finished=1
// NOISY: function noisy::poll() {{.*}} created=1 finished=1
namespace noisy {
Task<> poll() {
  co_await vendor();
}
} // namespace noisy

// KEPT: function leaf() {{.*}} created=2 finished=2 cancelled=0 live=0 slices=4
Task<> leaf() {
  co_return;
}

COINSTR_IGNORE Task<> marked() {
  co_await leaf();
}

template <class T> COINSTR_IGNORE Task<> marked_template(T) {
  co_await leaf();
}

// KEPT: function root() {{.*}} created=1 finished=1 cancelled=0 live=0 slices=4
Eager root() {
  co_await marked();
  co_await marked_template(1);
  co_await noisy::poll();
}

int main() {
  return root().done() ? 0 : 1;
}
