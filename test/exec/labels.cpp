// A label stays with its coroutine, and passes to those that it creates from then on.
// RUN: %clangxx -g -O2 %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace ./app
// RUN: %coinstr events --json trace \
// RUN:   | jq -r 'select(.event == "finish") | "\(.function) [\(.label // "")]"' \
// RUN:   | FileCheck %s --match-full-lines
// RUN: COINSTR_OPTIONS=enabled=0 ./app

#include "scheduler.h"
#include "task.h"

#include <coinstr.h>
#include <cstdio>

static Queue queue;

static Task<> grandchild() {
  co_return;
}

static Task<> child() {
  co_await grandchild();
}

static Task<> relabelled() {
  coinstr_set_label("caf\u00e9 \"quoted\"");
  co_return;
}

static Detached request(int number) {
  // The label is copied: this buffer changes at once.
  static char name[32];
  std::snprintf(name, sizeof name, "GET /%d", number);
  Task<> created_earlier = grandchild();
  coinstr_set_label(name);
  name[0] = '?';
  co_await queue.yield();
  co_await created_earlier;
  co_await child();
  co_await relabelled();
}

static Detached unlabelled() {
  co_return;
}

int main() {
  coinstr_set_label("outside any coroutine");
  request(1);
  request(2);
  queue.run();
  unlabelled();
}

// CHECK:      grandchild() []
// CHECK-NEXT: grandchild() [GET /1]
// CHECK-NEXT: child() [GET /1]
// CHECK-NEXT: relabelled() [café "quoted"]
// CHECK-NEXT: request(int) [GET /1]
// CHECK-NEXT: grandchild() []
// CHECK-NEXT: grandchild() [GET /2]
// CHECK-NEXT: child() [GET /2]
// CHECK-NEXT: relabelled() [café "quoted"]
// CHECK-NEXT: request(int) [GET /2]
// CHECK-NEXT: unlabelled() []
