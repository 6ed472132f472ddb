// A module with nothing to instrument comes out as it went in.
// RUN: for level in 0 2; do \
// RUN:   %clang -g -O$level -S -emit-llvm %s -o plain.ll; \
// RUN:   %clang -g -O$level -S -emit-llvm %instrument %s -o traced.ll; \
// RUN:   diff plain.ll traced.ll; \
// RUN: done

int outside(int);

int sum(int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += outside(i);
  return total;
}
