// The built-in rows, on stand-ins with the interfaces of libco, minicoro and libaco.
// RUN: %clang -O1 -c %S/Inputs/strand.c
// A hooked poll is a suspension, however long the thread then sleeps.
// RUN: %clangxx -std=c++17 -g -O2 %instrument %s strand.o %fibers %runtime -o app; %{check_counts}
// RUN: %coinstr check --json trace | jq -e '.findings == []'

#include "Inputs/strand.h"
#include "timing.h"

#include <cstdlib>

static char stack[64 * 1024];
static strand *only;

static void run_on_stack(void (*entry)(int)) {
  strand_new(&only, stack, sizeof stack, entry, 0);
}

static int handle;
static void *(*routine)(void *);

int co_create(int **made, void * /*attributes*/, void *(*entry)(void *), void * /*argument*/) {
  routine = entry;
  *made = &handle;
  run_on_stack([](int) { routine(nullptr); });
  return 0;
}
void co_resume(int * /*handle*/) {
  strand_run(only);
}
void co_release(int * /*handle*/) {}
void co_yield_ct() {
  strand_pause();
}
// As libco's hook does.
extern "C" int poll(void * /*descriptors*/, long /*count*/, int /*timeout*/) {
  co_yield_ct();
  return 0;
}

// CHECK: function reader(void*) {{.*}} created=1 finished=1 cancelled=0 live=0
// CHECK: switch built-in-libraries.cpp:[[@LINE+3]]:3 resumes=1 {{.*}} awaiter=poll
// CHECK: switch built-in-libraries.cpp:[[@LINE+3]]:3 resumes=1 {{.*}} awaiter=co_yield_ct
static void *reader(void * /*argument*/) {
  poll(nullptr, 0, 20);
  co_yield_ct();
  return nullptr;
}

extern "C" {
int mco_create(int **made, void (**description)(int)) {
  if (made) {
    *made = &handle;
    run_on_stack(*description);
  }
  return !made;
}
bool mco_resume(int * /*handle*/) {
  return strand_run(only);
}
void mco_yield(int * /*handle*/) {
  strand_pause();
}
void mco_destroy(int * /*handle*/) {}

int *aco_create(int * /*main*/, void * /*stack*/, long /*bytes*/, void (*entry)(int),
                void * /*argument*/) {
  run_on_stack(entry);
  return &handle;
}
void acosw(int *from, int * /*to*/) {
  from ? strand_pause() : (void)strand_run(only);
}
void aco_resume(int *fiber) {
  acosw(nullptr, fiber);
}
void aco_destroy(int * /*handle*/) {}
}

// CHECK: function mini(int) {{.*}} created=1 finished=1 cancelled=0 live=0
// CHECK: switch built-in-libraries.cpp:[[@LINE+2]]:3 resumes=1
static void mini(int /*unused*/) {
  mco_yield(&handle);
}

// CHECK: function aco(int) {{.*}} created=1 finished=1 cancelled=0 live=0
// CHECK: switch built-in-libraries.cpp:[[@LINE+3]]:3 resumes=1
// CHECK-NOT: function
static void aco(int /*unused*/) {
  acosw(&handle, nullptr);
  do { // What aco_exit comes to.
    acosw(&handle, nullptr);
  } while (false);
  abort();
}

int main() {
  int *made = nullptr;
  co_create(&made, nullptr, reader, nullptr);
  for (int i = 0; i < 3; i++) {
    co_resume(made);
    sleep_ms(20);
  }
  co_release(made);

  void (*description)(int) = mini;
  mco_create(nullptr, nullptr);
  mco_create(&made, &description);
  while (mco_resume(made)) {
  }
  mco_destroy(made);

  aco_create(nullptr, nullptr, 0, nullptr, nullptr); // The thread's own.
  made = aco_create(nullptr, nullptr, 0, aco, nullptr);
  aco_resume(made);
  aco_resume(made);
  aco_destroy(made);
}
