// Where each probe goes.
// RUN: %clangxx -g -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm %s -o in.ll
// RUN: %opt -passes=coinstr,verify -S in.ll -o once.ll
// RUN: FileCheck %s < once.ll
// RUN: FileCheck %s --check-prefix=DATA < once.ll

// Running the pass again changes nothing.
// RUN: %opt -passes=coinstr,coinstr,verify -S in.ll | diff once.ll -

// Nor do the probes upset any later pass.
// RUN: for level in 0 1 2 3; do %opt -passes="default<O$level>" -verify-each -disable-output in.ll; done

#include "task.h"

struct Maybe {
  bool await_ready();
  bool await_suspend(std::coroutine_handle<>);
  void await_resume();
  long secret;
  void *pointers[1];
};

// DATA-DAG: c"maybe()\00"
// DATA-DAG: c"Maybe\00"
// DATA-DAG: placement.cpp\00"
// DATA-DAG: @__coinstr_sites.{{.*}} = linkonce_odr hidden global {{.*}} i32 3, i32 [[#@LINE+2]], i32 3 }{{.*}} comdat
Task<> maybe() {
  co_await Maybe{};
}
// CHECK-LABEL: define {{.*}} @_Z5maybev(
// CHECK: [[FRAME:%.*]] = call ptr @llvm.coro.begin
// CHECK: [[RECORD:%.*]] = call ptr @__coinstr_v2_create(i64 5, ptr @__coinstr_sites.{{.*}}, ptr [[FRAME]],

// CHECK: call void @__coinstr_v2_suspend(i64 5, ptr [[RECORD]], i32 1, ptr null, ptr null)
// CHECK-NEXT: @llvm.coro.save
// CHECK-NEXT: @llvm.coro.await.suspend.void
// CHECK-NEXT: @__coinstr_v2_parked
// CHECK-NEXT: @llvm.coro.suspend
// CHECK: i8 0, label %[[RESUMED:init.ready.coinstr]]
// CHECK: [[RESUMED]]:
// CHECK-NEXT: call void @__coinstr_v2_resume(i64 5, ptr [[RECORD]])

// Only the awaiter's pointer is loaded.
// CHECK: await.suspend:
// CHECK-NEXT: getelementptr i8, ptr %{{.*}}, i64 8
// CHECK-NEXT: load ptr, {{.*}} !nosanitize
// CHECK-NEXT: [[WORD:%.*]] = freeze
// CHECK-NEXT: call void @__coinstr_v2_suspend(i64 5, ptr [[RECORD]], i32 2, ptr [[WORD]], ptr null)
// CHECK-NEXT: @llvm.coro.save
// CHECK-NEXT: invoke i1 @llvm.coro.await.suspend.bool
// CHECK-NEXT: unwind label %[[THREW:[a-z0-9.]*]]
// CHECK: br i1 %{{.*}}, label %await.suspend.bool, label %[[SAID_NO:[a-z0-9.]*]]
// CHECK: [[THREW]]:
// CHECK-NEXT: landingpad
// CHECK: call void @__coinstr_v2_decline(i64 5, ptr [[RECORD]])
// CHECK: [[SAID_NO]]:
// CHECK-NEXT: call void @__coinstr_v2_decline(i64 5, ptr [[RECORD]])

// CHECK: call void @__coinstr_v2_finish(i64 5, ptr [[RECORD]], i32 3)
// CHECK-NEXT: @llvm.coro.save
// CHECK-NEXT: @llvm.coro.await.suspend.handle
// CHECK-NOT: @__coinstr_v2_parked
// CHECK: call void @__coinstr_v2_destroy(i64 5, ptr [[RECORD]], i32 3)
// CHECK-NEXT: @llvm.coro.free
// CHECK: call void @__coinstr_v2_finish_parked(i64 5, ptr [[RECORD]], i32 3, ptr null)
// CHECK-NEXT: @llvm.coro.end(ptr null, i1 true

// CHECK-LABEL: define {{.*}} @_Z5maybev.__await_suspend_wrapper__final(
// CHECK: call void @__coinstr_v2_parked(i64 5, ptr {{.*}}, i32 3, ptr [[HANDLE:%.*]])
// CHECK-NEXT: ret ptr [[HANDLE]]

// CHECK-LABEL: define {{.*}} @_Z5drive
void drive(std::coroutine_handle<> handle) {
  // CHECK: @__coinstr_v2_call_resume
  // CHECK-NEXT: call void @{{.*}}6resumeEv
  handle.resume();
  // CHECK: @__coinstr_v2_call_resume
  // CHECK-NEXT: call void @{{.*}}clEv
  handle();
  // CHECK: @__coinstr_v2_call_destroy
  // CHECK-NEXT: call void @llvm.coro.destroy
  __builtin_coro_destroy(handle.address());
}
// CHECK-LABEL: define {{.*}}coroutine_handleIvE6resumeEv(
// CHECK-NOT: @__coinstr_v1
// CHECK: ret void
