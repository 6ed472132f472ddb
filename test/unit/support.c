#include "support/json_writer.h"
#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static void unsafe_bytes_are_spelled_out(void **state) {
  (void)state;
  const char *plain = "größe<日本>";
  assert_ptr_equal(text_safe(plain), plain);
  assert_string_equal(text_safe("a\033[2J\n\t\177"), "a\\x1b[2J\\x0a\\x09\\x7f");
  assert_string_equal(text_safe("\xc2\x9b"), "\\xc2\\x9b");          // CSI, as one character.
  assert_string_equal(text_safe("\xe2\x80\xae"), "\\xe2\\x80\\xae"); // Right-to-left override.
  assert_string_equal(text_safe("\xff\xc0\x80\xed\xa0\x80\xe6"),
                      "\\xff\\xc0\\x80\\xed\\xa0\\x80\\xe6");
}

static void text_is_fitted_by_columns(void **state) {
  (void)state;
  assert_int_equal(text_width("aé日"), 4);
  for (unsigned width = 0; width < 24; width++) {
    g_autofree char *fitted = text_fit("日本語 server.cpp:42", width);
    assert_true(g_utf8_validate(fitted, -1, NULL));
    assert_in_range(text_width(fitted), MIN(width, 20) - (width > 0), width);
  }
  g_autofree char *fitted = text_fit("handle_request server.cpp:42", 21);
  assert_string_equal(fitted, "handle_…server.cpp:42");
}

static void quantities_have_three_digits(void **state) {
  (void)state;
  assert_string_equal(format_duration(0).text, "0 ns");
  assert_string_equal(format_duration(999).text, "999 ns");
  assert_string_equal(format_duration(1000).text, "1.00 µs");
  assert_string_equal(format_duration(9996).text, "10.0 µs");
  assert_string_equal(format_duration(999600).text, "1.00 ms");
  assert_string_equal(format_duration(119000000000).text, "119 s");
  assert_string_equal(format_duration(200000000000).text, "3m 20s");
  assert_string_equal(format_duration(7500000000000).text, "2h 05m");
  assert_string_equal(format_duration(UINT64_MAX).text, "213503d 23h");
  assert_string_equal(format_bytes(96).text, "96 B");
  assert_string_equal(format_bytes(3 << 19).text, "1.50 MiB");
  assert_string_equal(format_count(999).text, "999");
  assert_string_equal(format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

static void quantities_are_parsed(void **state) {
  (void)state;
  uint64_t value;
  assert_true(parse_duration("1.5s", &value, NULL) && value == 1500000000);
  assert_true(parse_duration("250 µs", &value, NULL) && value == 250000);
  assert_true(parse_duration("2m", &value, NULL) && value == 120000000000);
  assert_true(parse_duration("0", &value, NULL) && value == 0);
  assert_true(parse_bytes("4096", &value, NULL) && value == 4096);
  assert_true(parse_bytes("1.5g", &value, NULL) && value == 3ULL << 29);
  const char *bad[] = {"", "5", "-1s", "ms", "1e3s", "1.2.3s", "nan", "0x", "9999999999h"};
  for (unsigned i = 0; i < G_N_ELEMENTS(bad); i++)
    assert_false(parse_duration(bad[i], &value, NULL));
}

static void assert_table(const struct table *table, unsigned width, const char *expected) {
  g_auto(GStrv) lines = table_lines(table, width);
  g_autofree char *text = g_strjoinv("|", lines);
  assert_string_equal(text, expected);
}

static void tables_drop_extras_and_then_cut_text(void **state) {
  (void)state;
  static const struct column columns[] = {
      {"n", COLUMN_NUMBER}, {"blank", COLUMN_NUMBER}, {"name", COLUMN_TEXT}, {"x", COLUMN_EXTRA}};
  g_autoptr(Table) table = table_new(columns, G_N_ELEMENTS(columns));
  table_add_row(table, STYLE_PLAIN, "123", "", "abcdefghijkl", "extra");
  table_add_row(table, STYLE_PLAIN, "4", "", "\n", "");
  assert_table(table, 0, "  n  name          x|123  abcdefghijkl  extra|  4  \\x0a");
  assert_table(table, 20, "  n  name|123  abcdefghijkl|  4  \\x0a");
  assert_table(table, 14, "  n  name|123  abc…hijkl|  4  \\x0a");
}

static void json_is_valid_for_any_bytes(void **state) {
  (void)state;
  char *text;
  size_t size;
  struct json_writer json = {.out = open_memstream(&text, &size)};
  json_begin_object(&json, NULL);
  json_string(&json, "a", "<é\"\\\n\177\xc2\x9b\xff\xe6");
  json_begin_array(&json, "b");
  json_uint(&json, NULL, UINT64_MAX);
  json_id(&json, NULL, 0);
  json_end_array(&json);
  json_bool(&json, "c", false);
  json_end_object(&json);
  json.in_html = true;
  json_string(&json, NULL, "</script>");
  fclose(json.out);
  assert_string_equal(text, "{\"a\":\"<é\\\"\\\\\\u000a\\u007f\\u009b\\ufffd\\ufffd\","
                            "\"b\":[18446744073709551615,null],\"c\":false}\n"
                            "\"\\u003c/script\\u003e\"\n");
  free(text);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(unsafe_bytes_are_spelled_out),
                                     cmocka_unit_test(text_is_fitted_by_columns),
                                     cmocka_unit_test(quantities_have_three_digits),
                                     cmocka_unit_test(quantities_are_parsed),
                                     cmocka_unit_test(tables_drop_extras_and_then_cut_text),
                                     cmocka_unit_test(json_is_valid_for_any_bytes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
