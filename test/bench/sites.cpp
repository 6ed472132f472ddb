// Yields spread over 10,000 sites in 500 functions.
#include "generator.h"
#include "measure.h"

#include <utility>
#include <vector>

constexpr int functions = 500;
constexpr int sites_each = 20;

#define FOUR(statement) statement statement statement statement
#define TWENTY(statement) FOUR(statement statement statement statement statement)

template <int number> Generator<int> many_sites() {
  for (;;) {
    TWENTY(co_yield number;)
  }
}

int main() {
  std::vector<std::coroutine_handle<>> frames;
  [&]<int... numbers>(std::integer_sequence<int, numbers...>) {
    for (auto start : {&many_sites<numbers>...})
      frames.push_back(start().release());
  }(std::make_integer_sequence<int, functions>());

  auto visit_all = [&](long passes) {
    return cpu_ns_each(passes * sites_each * functions, [&] {
      for (long i = 0; i < passes * sites_each; ++i)
        for (auto frame : frames)
          frame.resume();
    });
  };
  print_figure("site_start", visit_all(1));
  print_figure("many_sites", visit_all(200));
}
