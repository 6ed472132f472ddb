; A coroutine that Clang's C++ front end did not make gets a warning, and is left alone.
; RUN: %opt -passes=coinstr,verify -S %s 2> warnings > after.ll
; RUN: %opt -passes=verify -S %s | diff after.ll -
; RUN: FileCheck %s < warnings

; CHECK: warning: {{.*}}by_hand{{.*}} coinstr does not trace this coroutine: a suspension has no await_suspend
define ptr @by_hand(ptr %memory) presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  ret ptr %frame
}

; CHECK: warning: {{.*}}returned_continuation{{.*}} it is not a C++20 coroutine
define ptr @returned_continuation(ptr %buffer) presplitcoroutine {
  %id = call token @llvm.coro.id.retcon(i32 8, i32 8, ptr %buffer, ptr @continue, ptr @malloc, ptr @free)
  %frame = call ptr @llvm.coro.begin(token %id, ptr null)
  unreachable
}

declare ptr @continue(ptr, i1)
declare ptr @malloc(i64)
declare void @free(ptr)
