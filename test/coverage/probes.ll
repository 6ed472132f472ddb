; RUN: %opt -passes=coinstr-guards,verify -S %s | FileCheck %s
; A second run of the pass adds nothing.
; RUN: %opt -passes=coinstr-guards,coinstr-guards,verify -S %s | FileCheck %s

$loops = comdat any

@guards = private global [3 x i32] zeroinitializer, section "__sancov_guards", comdat($loops)

; The tables are dropped with their function, if the linker keeps another copy.
; CHECK: @__coinstr_code = private global {{.*}} section "coinstr_v2_code", comdat($loops)
; CHECK: @__coinstr_spots = private constant {{.*}} comdat($loops)
; CHECK: @llvm.global_ctors = {{.*}} [1 x {{.*}} ptr @__coinstr_v2_guard_loader

; CHECK-LABEL: define linkonce_odr void @loops
define linkonce_odr void @loops(i1 %a, i1 %b) comdat !dbg !3 {
; CHECK-NEXT: entry:
; CHECK-NEXT: call void @__coinstr_v2_hit_entry(ptr @__coinstr_code, i32 0)
; CHECK-NEXT: call void @__sanitizer_cov_trace_pc_guard(ptr @guards)
entry:
  call void @__sanitizer_cov_trace_pc_guard(ptr @guards), !dbg !4
  br label %before

; No guard tells how often this block runs.
; CHECK: before:
; CHECK-NEXT: call void @__coinstr_v2_hit(ptr @__coinstr_code, i32 1)
before:
  call void @work(), !dbg !5
  br label %loop

; This one runs as often as its two successors together.
; CHECK: loop:
; CHECK-NEXT: call void @work()
loop:
  call void @work(), !dbg !6
  br i1 %a, label %again, label %done

; CHECK: again:
; CHECK-NEXT: call void @__coinstr_v2_hit(ptr @__coinstr_code, i32 3)
; CHECK-NEXT: call void @__sanitizer_cov_trace_pc_guard(
again:
  call void @__sanitizer_cov_trace_pc_guard(ptr getelementptr (i32, ptr @guards, i64 1)), !dbg !6
  br label %loop

; CHECK: done:
; CHECK-NEXT: call void @__coinstr_v2_hit(ptr @__coinstr_code, i32 4)
; CHECK-NEXT: call void @__sanitizer_cov_trace_pc_guard(
; CHECK-NEXT: musttail call
; CHECK-NEXT: ret void
done:
  call void @__sanitizer_cov_trace_pc_guard(ptr getelementptr (i32, ptr @guards, i64 2)), !dbg !6
  musttail call void @unguarded(i1 %a, i1 %b), !dbg !6
  ret void
}

; CHECK-LABEL: define void @unguarded
; CHECK-NEXT: ret void
define void @unguarded(i1 %a, i1 %b) {
  ret void
}

; CHECK-LABEL: define linkonce_odr hidden void @__coinstr_v2_guard_loader() comdat
; CHECK-NEXT: call void @__coinstr_v2_load_guards(ptr @__start_coinstr_v2_code, ptr @__stop_coinstr_v2_code,

declare void @work()
declare void @__sanitizer_cov_trace_pc_guard(ptr)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "loops.c", directory: "/src")
!3 = distinct !DISubprogram(name: "loops", file: !2, line: 1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocation(line: 1, scope: !3)
!5 = !DILocation(line: 2, scope: !3)
!6 = !DILocation(line: 3, scope: !3)
