// RUN: %clangxx -g -O2 %{guards} %instrument %s %runtime -o app
// RUN: COINSTR_OPTIONS=output=trace:function_events=1 ./app
// RUN: %coinstr events --id 1 trace | FileCheck %s
// RUN: %coinstr events --json trace | jq -se 'map(select(.event == "enter") | [.id, .function]) == [[1, "parse()"], [2, "parse()"], [1, "reply()"], [1, "parse()"], [2, "reply()"], [2, "parse()"]]'
// RUN: COINSTR_OPTIONS=output=plain ./app
// RUN: %coinstr events plain | not grep enter

// CHECK:      create  serve
// CHECK-NEXT: enter   parse function-events.cpp:[[#@LINE+10]]
// CHECK-NEXT: suspend serve
// CHECK-NEXT: resume  serve
// CHECK-NEXT: enter   reply
// CHECK-NEXT: enter   parse
// CHECK-NEXT: finish  serve

#include "Inputs/counted.h"
#include "scheduler.h"
#include "task.h"
COUNTED(parse)
COUNTED(reply)

Detached serve(Queue &queue) {
  parse();
  co_await queue.yield();
  reply();
  parse();
}

int main() {
  Queue queue;
  serve(queue);
  serve(queue);
  reply();
  queue.run();
}
