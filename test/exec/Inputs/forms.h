#pragma once

#include "awaiters.h"
#include "ledger.h"

namespace shop {

// Both source files emit this one, and the linker keeps one copy.
inline ledger::Coroutine<ledger::lazy> in_header() {
  co_await awaiters::SuspendIf(awaiters::opaque(false));
  co_await awaiters::TransferToSelf{};
}

template <class T>
  requires std::is_arithmetic_v<T>
ledger::Coroutine<ledger::lazy> constrained(T) {
  co_await in_header();
}

ledger::Coroutine<ledger::lazy> elsewhere();

} // namespace shop
