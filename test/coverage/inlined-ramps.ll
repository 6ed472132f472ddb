; A block belongs to its coroutine (flag 32), except while a child that was inlined into it runs.
; The child's slice may end in any of the probes that the late pass makes.
; RUN: for probe in suspend finish suspend_parked finish_parked yield; do \
; RUN:   sed "s/v2_LEAVE/v2_$probe/" %s | %opt -passes=coinstr-guards,verify -S | FileCheck %s; \
; RUN: done

; The flags are the fifth of each spot's six words: 0x3b (;) at the entry, 0x02 in the child's
; block and 0x22 after it.
; CHECK: @__coinstr_spots = {{.*}} c"{{(\\..){16};(\\..){23}\\02(\\..){23}\\22(\\..){7}"}}

@guards = private global [3 x i32] zeroinitializer, section "__sancov_guards"
@descriptor = private global i32 0

define void @parent.resume(ptr %record, i1 %a) "coinstr-descriptor"="descriptor" {
  call void @__sanitizer_cov_trace_pc_guard(ptr @guards)
  call void @__coinstr_v2_resume(i64 5, ptr %record)
  %child = call ptr @__coinstr_v2_create(i64 5, ptr null, ptr null, i64 0, ptr null)
  br label %in_child

in_child:
  call void @__sanitizer_cov_trace_pc_guard(ptr getelementptr (i32, ptr @guards, i64 1))
  call void @__coinstr_v2_LEAVE(i64 5, ptr %child, i32 1)
  br label %after

after:
  call void @__sanitizer_cov_trace_pc_guard(ptr getelementptr (i32, ptr @guards, i64 2))
  ret void
}

declare void @__sanitizer_cov_trace_pc_guard(ptr)
declare void @__coinstr_v2_resume(i64, ptr)
declare ptr @__coinstr_v2_create(i64, ptr, ptr, i64, ptr)
declare void @__coinstr_v2_LEAVE(i64, ptr, i32)
