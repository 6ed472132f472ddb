#include "forms.h"

ledger::Coroutine<ledger::lazy> shop::elsewhere() {
  co_await in_header();
  co_await constrained(1);
}
