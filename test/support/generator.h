// A lazy generator for tests: `while (numbers.next()) use(numbers.value());`
#pragma once

#include "task.h"

template <class T> struct Generator;

template <class T> struct GeneratorPromise : Result<void> {
  // Clang 22 elides no frame whose return object needs a conversion.
  Generator<T> get_return_object() {
    return std::coroutine_handle<GeneratorPromise>::from_promise(*this);
  }
  std::suspend_always initial_suspend() { return {}; }
  std::suspend_always final_suspend() noexcept { return {}; }
  std::suspend_always yield_value(T next) {
    value = next;
    return {};
  }
  void unhandled_exception() { std::abort(); }

  T value{};
};

template <class T> struct Generator : Owner<GeneratorPromise<T>> {
  Generator(std::coroutine_handle<GeneratorPromise<T>> frame) : Owner<GeneratorPromise<T>>(frame) {}

  bool next() const {
    this->resume();
    return !this->done();
  }
  T value() const { return this->handle.promise().value; }
};
