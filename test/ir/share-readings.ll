; A probe reads the clock (5) unless no call or loop lies between it and the last reading (0), or
; between it and the jump to its function (1).
; RUN: %opt -passes=coinstr-share-readings,verify -S %s | FileCheck %s

; CHECK-LABEL: @straight(
; CHECK-NEXT: @__coinstr_v2_resume(i64 1,
; CHECK: @__coinstr_v2_call_resume(i64 0,
; CHECK: @__coinstr_v2_decline(i64 5,
; CHECK: @__coinstr_v2_decline(i64 5,
; CHECK: @__coinstr_v2_decline(i64 5,
; CHECK: @__coinstr_v2_decline(i64 0,
define void @straight(ptr %record, ptr %memory, i64 %size) {
  call void @__coinstr_v2_resume(i64 5, ptr %record)
  store i64 1, ptr %memory
  call void @__coinstr_v2_call_resume(i64 5, ptr null, ptr %memory)
  call void @work()
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  call void @llvm.memset.p0.i64(ptr %memory, i8 0, i64 %size, i1 false)
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  call void asm sideeffect "", ""()
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  %least = call i64 @llvm.umin.i64(i64 %size, i64 7)
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  ret void
}

; CHECK-LABEL: @branches(
; CHECK: [[READING:%.*]] = phi i64 [ 5, %slow ], [ 0, %start ]
; CHECK-NEXT: @__coinstr_v2_decline(i64 [[READING]],
define void @branches(ptr %record, i1 %rare) {
start:
  call void @__coinstr_v2_resume(i64 5, ptr %record)
  br i1 %rare, label %slow, label %join
slow:
  call void @work()
  br label %join
join:
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  ret void
}

; A loop of nothing but probes must still see time pass.
; CHECK-LABEL: @loops(
; CHECK: [[READING:%.*]] = phi i64 [ 5, %again ], [ 0, %start ]
; CHECK-NEXT: @__coinstr_v2_decline(i64 [[READING]],
define void @loops(ptr %record) {
start:
  call void @__coinstr_v2_resume(i64 5, ptr %record)
  br label %again
again:
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  br label %again
}

; CHECK-LABEL: @trivial_await_suspend(
; CHECK-NEXT: load
; CHECK-NEXT: @__coinstr_v2_suspend_parked(i64 5, ptr %record, i32 1, ptr null, ptr null, ptr %target)
; CHECK-NEXT: ret void
define void @trivial_await_suspend(ptr %record, ptr %memory) {
  call void @__coinstr_v2_suspend(i64 5, ptr %record, i32 1, ptr null, ptr null)
  %target = load ptr, ptr %memory
  call void @__coinstr_v2_parked(i64 5, ptr null, i32 1, ptr %target)
  ret void
}

; The store may give the frame to another thread.
; CHECK-LABEL: @publishing_await_suspend(
; CHECK-NEXT: @__coinstr_v2_suspend(i64 5, ptr %record, i32 1,
; CHECK-NEXT: store atomic
; CHECK-NEXT: @__coinstr_v2_parked(i64 0,
define void @publishing_await_suspend(ptr %record, ptr %memory) {
  call void @__coinstr_v2_suspend(i64 5, ptr %record, i32 1, ptr null, ptr null)
  store atomic i64 1, ptr %memory release, align 8
  call void @__coinstr_v2_parked(i64 5, ptr null, i32 1, ptr null)
  ret void
}

; CHECK-LABEL: @ramp(
; CHECK-NEXT: @__coinstr_v2_create_suspend(i64 5,
; CHECK-NEXT: store
; CHECK-NEXT: ret void
define internal void @ramp(ptr dereferenceable(8) %frame) {
  %record = call ptr @__coinstr_v2_create(i64 5, ptr null, ptr %frame, i64 8, ptr null)
  store ptr %record, ptr %frame
  call void @__coinstr_v2_suspend_parked(i64 5, ptr %record, i32 1, ptr null, ptr null, ptr null)
  ret void
}

define weak void @replaceable(ptr %record) {
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  ret void
}

; CHECK-LABEL: @after_calls(
; CHECK: @__coinstr_v2_decline(i64 0,
; CHECK: @__coinstr_v2_decline(i64 5,
; CHECK: landingpad
; CHECK: @__coinstr_v2_decline(i64 5,
define void @after_calls(ptr %record) personality ptr @work {
  invoke void @ramp(ptr %record) to label %returned unwind label %threw
returned:
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  call void @replaceable(ptr %record)
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  ret void
threw:
  %exception = landingpad { ptr, i32 } cleanup
  call void @__coinstr_v2_decline(i64 5, ptr %record)
  ret void
}

; CHECK-LABEL: @generator(
; CHECK-NOT: @__coinstr_v2_resume(
; CHECK: @__coinstr_v2_resume_yield(i64 1, ptr %record, i32 2)
define void @generator(ptr %record, i1 %first) {
  br i1 %first, label %started, label %continued
started:
  call void @__coinstr_v2_resume(i64 5, ptr %record)
  br label %yield
continued:
  call void @__coinstr_v2_resume(i64 5, ptr %record)
  br label %yield
yield:
  call void @__coinstr_v2_suspend_parked(i64 5, ptr %record, i32 2, ptr null, ptr null, ptr null)
  ret void
}

; A crash at the store must find the coroutine running.
; CHECK-LABEL: @may_crash(
; CHECK-NEXT: @__coinstr_v2_resume(i64 1,
; CHECK-NEXT: store
; CHECK-NEXT: @__coinstr_v2_yield(i64 0,
define void @may_crash(ptr %record, ptr %anywhere) {
  call void @__coinstr_v2_resume(i64 5, ptr %record)
  store i8 0, ptr %anywhere
  call void @__coinstr_v2_suspend_parked(i64 5, ptr %record, i32 2, ptr null, ptr null, ptr null)
  ret void
}

declare ptr @__coinstr_v2_create(i64, ptr, ptr, i64, ptr)
declare void @work()
declare void @__coinstr_v2_resume(i64, ptr)
declare void @__coinstr_v2_decline(i64, ptr)
declare void @__coinstr_v2_suspend(i64, ptr, i32, ptr, ptr)
declare void @__coinstr_v2_suspend_parked(i64, ptr, i32, ptr, ptr, ptr)
declare void @__coinstr_v2_parked(i64, ptr, i32, ptr)
declare void @__coinstr_v2_call_resume(i64, ptr, ptr)
