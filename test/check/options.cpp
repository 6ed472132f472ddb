// --thread, suppressions, SARIF and several traces.
// RUN: %{build} -O1
// RUN: export COINSTR_OPTIONS=stall=10s
// RUN: %coinstr record -o trace -- ./app
// DEFINE: %{names} = cut -d'(' -f1 | xargs | grep -x
// RUN: %{findings} trace | %{names} 'blocking-call shop::load blocking-call shop::save leak forgotten 3 in all'

// One site on two threads is one finding, and --thread keeps its own share.
// RUN: %{findings} trace | grep 'load.* x3:'
// RUN: %{findings} --thread loop trace | FileCheck %s %{only} --check-prefix=LOOP
// LOOP: blocking-call shop::load() line {{[0-9]+}} x1:
// RUN: %{findings} -t 'disk*' trace | %{names} 'blocking-call shop::load blocking-call shop::save 2 in all'
// RUN: %{findings} -t disk-worker-with-a-long-name -t app trace | grep '3 in all'
// RUN: %coinstr check -t lop trace 2>&1 | grep "no thread 'lop' ran a coroutine"

// DEFINE: %{with} = > rules; %{findings} -s rules trace
// RUN: echo 'blocking-call:load' %{with} | %{names} 'blocking-call shop::save leak forgotten 2 in all'
// RUN: echo 'blocking-call:^shop::*e$' %{with} | %{names} 'blocking-call shop::load leak forgotten 2 in all'
// RUN: echo 'blocking-call:^load' %{with} | grep '3 in all'
// RUN: echo 'leak:load' %{with} | grep '3 in all'
// RUN: echo '*:options.cpp' %{with} | grep '0 in all'
// RUN: echo 'blocking-call:disk' %{with} | FileCheck %s %{only} --check-prefixes=LOOP,LEAK
// RUN: echo 'blocking-call:thread:disk' %{with} | grep '2 in all'
// RUN: echo 'blocking-call:fun:disk' %{with} | grep '3 in all'
// RUN: echo 'blocking-call:checkout' %{with} | grep '2 in all'
// RUN: echo 'blocking-call:flush_file' %{with} | %{names} 'blocking-call shop::load leak forgotten 2 in all'
// RUN: echo "leak:options.cpp:$(grep -n '^Task<> forgotten' %s | cut -d: -f1)" %{with} | grep '2 in all'
// RUN: echo 'leak:options.cpp:1' %{with} | grep '3 in all'
// LEAK: leak forgotten() line {{[0-9]+}} x1:

// RUN: printf '\xef\xbb\xbf# Known\r\n\r\n  leak : forgotten  # Why\r\nstall:gone\r\nblocking-call:*' > saved
// RUN: %coinstr check -s saved trace 2>&1 | FileCheck %s --check-prefix=UNUSED --implicit-check-not=unused
// UNUSED: coinstr: saved:4: unused suppression: stall:gone
// UNUSED: 0 findings (3 suppressed).
// RUN: %coinstr check -s saved --json trace | jq -e '.unused_suppressions == ["stall:gone"]'

// DEFINE: %{refused} = > bad; status=0; %coinstr check -s bad trace 2> log || status=$?; test $status = 2; grep -F
// RUN: printf '\nstal:load' %{refused} "bad:2: 'stal' is no kind of finding" log
// RUN: echo 'stall load' %{refused} 'bad:1: expected KIND:PATTERN' log
// RUN: echo 'stall:' %{refused} 'bad:1: the pattern is empty' log
// RUN: echo 'stall:load' | iconv -t UTF-16 %{refused} 'bad is not text in UTF-8' log
// RUN: not %coinstr check -s /dev/zero trace 2>&1 | grep 'larger than the 1 MiB'

// Another build merges by name and location.
// RUN: %{build} -O0 -DOTHER_BUILD
// RUN: COINSTR_OPTIONS+=,output=other ./app
// RUN: %{findings} trace other | FileCheck %s %{only} --check-prefix=MERGED
// MERGED: blocking-call shop::load() line {{[0-9]+}} x6:
// MERGED: blocking-call shop::save() line {{[0-9]+}} x2:
// MERGED: leak forgotten() line {{[0-9]+}} x2: {{.*}} in 2 frames, created by main

// RUN: (here=$PWD; cd %S; not %coinstr check --sarif $here/trace) > out.sarif
// RUN: jq -e '.version == "2.1.0" and (.runs[0] | .tool.driver.rules as $rules | all(.results[]; $rules[.ruleIndex].id == .ruleId))' out.sarif
// RUN: jq -r '.runs[0].results[] | "\(.ruleId) \(.locations[0].physicalLocation | "\(.artifactLocation.uri):\(.region.startLine)") \(.message.text)"' out.sarif | FileCheck %s --check-prefix=SARIF
#include "Inputs/work.h"
#include "task.h"

#include <pthread.h>
#include <thread>

#ifdef OTHER_BUILD
Detached shifts_the_numbers_of_sites() {
  co_return;
}
#else
void shifts_the_numbers_of_sites() {}
#endif

namespace shop {

// SARIF-DAG: blocking-call options.cpp:[[@LINE+1]] shop::load blocked
Task<> load() {
  sleep_ms(10);
  co_return;
}

void flush_file() {
  sleep_ms(200);
}

Task<> save() {
  flush_file();
  co_return;
}

Detached checkout() {
  co_await save();
}

} // namespace shop

// SARIF-DAG: leak options.cpp:[[@LINE+1]] forgotten was never started
Task<> forgotten() {
  co_return;
}

void *volatile kept;

int main() {
  shifts_the_numbers_of_sites();
  std::jthread([] {
    pthread_setname_np(pthread_self(), "loop");
    shop::load().resume();
  });
  std::jthread([] {
    pthread_setname_np(pthread_self(), "disk-worker-wit");
    shop::load().resume();
    shop::load().resume();
    shop::checkout();
  });
  kept = forgotten().release().address();
}
