#include "reader/names.h"

#include <setjmp.h>

#include <cmocka.h>

static void names_are_shortened(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"serve(int, char const*)", "serve"},
      {"(anonymous namespace)::Pool<int>::run() const &", "Pool<int>::run"},
      {"ns::Pool<std::vector<int, std::allocator<int>>>::run(int) const", "ns::Pool<…>::run"},
      {"f<a<(1 > 2), void (*)(b<int>)>>(int)", "f<…>"},
      {"std::__1::suspend_always", "std::suspend_always"},
      {"load[abi:cxx11](int)", "load"},
      {"main::$_12::operator()() const", "main::{lambda}"},
      {"run(int)::'lambda0'(int)::operator()(int) const", "run::{lambda}"},
      {"Stream::operator<<(std::vector<int>)", "Stream::operator<<"},
      {"Call::operator()(int)", "Call::operator()"},
      {"get<int>(int) requires std::integral<T>", "get<int>"},
      {"boost::asio::async_result<a<b>, void (int, int)>::initiate<ns::timer<x<y>, z>::wait, "
       "int>(c)",
       "ns::timer<…>::wait"},
      {"asio::async_result<a, void ()>::initiate<take(int, int)::$_0>(b)", "take::{lambda}"},
      {"asio::async_result<a, void ()>::get()", "asio::async_result<a, void ()>::get"},
      {"asio::async_result<a>::initiate<cut<", "cut<"},
      {"(unknown)", "(unknown)"},
      {"broken<(", "broken<("},
  };
  for (unsigned i = 0; i < G_N_ELEMENTS(cases); i++)
    assert_string_equal(short_name(cases[i][0]), cases[i][1]);
}

static void paths_are_shortened(void **state) {
  (void)state;
  assert_string_equal(short_path("/home/me/app/include/server.h"), "server.h");
  assert_string_equal(short_path("/usr/include/boost/asio/awaitable.hpp"),
                      "boost/asio/awaitable.hpp");
  assert_string_equal(short_path("/src/build/_deps/lib-src/include/lib/task.h"), "lib/task.h");
  assert_string_equal(short_path("third_party/lib/task.h"), "lib/task.h");
}

static void libraries_are_known_by_path_or_namespace(void **state) {
  (void)state;
  assert_true(is_user_code("serve(boost::asio::io_context&)", "/home/me/app/include/server.h"));
  assert_true(is_user_code("standby()", ""));
  assert_false(is_user_code("lib::run()", "/usr/include/lib/run.h"));
  assert_false(is_user_code("lib::run()", "/usr/bin/../lib/gcc/x/12/../../../../include/c++/12/x"));
  assert_false(is_user_code("boost::asio::detail::co_spawn_entry_point<void>()", ""));
  assert_false(is_user_code("cppcoro::sync_wait()", "/home/me/cppcoro/sync_wait.hpp"));
}

static void sites_match_by_name_file_or_line(void **state) {
  (void)state;
  struct site site = {
      .function = "A<B<int>>::run()", .file = "/a/b.cpp", .awaiter = "Timer", .line = 42};
  const char *matching[] = {NULL, "run", "b.cpp", "b.cpp:42", "Timer", "A<…>::run"};
  for (unsigned i = 0; i < G_N_ELEMENTS(matching); i++)
    assert_true(site_matches(&site, matching[i]));
  assert_false(site_matches(&site, "b.cpp:4"));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(names_are_shortened),
                                     cmocka_unit_test(paths_are_shortened),
                                     cmocka_unit_test(libraries_are_known_by_path_or_namespace),
                                     cmocka_unit_test(sites_match_by_name_file_or_line)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
