#include "base/options.h"

#include "base/text.h"
#include "base/warn.h"

struct span {
  const char *start;
  size_t length;
};

struct unit {
  const char *name;
  uint64_t factor;
};

// A number, perhaps with a fraction, and one of `units`, which end with a NULL name.
static bool parse_quantity(struct span value, const struct unit *units, uint64_t limit,
                           uint64_t *out) {
  const char *at = value.start;
  uint64_t whole = coinstr_parse_number(&at);
  if (at == value.start)
    return false;
  uint64_t fraction = 0;
  uint64_t denominator = 1;
  if (*at == '.')
    for (at++; *at >= '0' && *at <= '9' && denominator < 1000000; at++, denominator *= 10)
      fraction = fraction * 10 + (uint64_t)(*at - '0');
  size_t unit_length = value.length - (size_t)(at - value.start);
  while (units->name && !coinstr_equals(at, unit_length, units->name))
    units++;
  if (!units->name || whole > limit / units->factor || (fraction && units->factor == 1))
    return false;
  *out = whole * units->factor + fraction * units->factor / denominator;
  return true;
}

// Each parser returns NULL, or what it expected.

static const char *parse_path(struct span value, option_path *out) {
  if (value.length == 0 || value.length >= sizeof *out)
    return "a path";
  struct text path = TEXT_IN(*out);
  coinstr_append_bytes(&path, value.start, value.length);
  return NULL;
}

static const char *parse_bytes(struct span value, option_bytes *out) {
  static const struct unit units[] = {{"", 1},        {"K", 1 << 10}, {"k", 1 << 10},
                                      {"M", 1 << 20}, {"m", 1 << 20}, {"G", 1 << 30},
                                      {"g", 1 << 30}, {NULL, 0}};
  return parse_quantity(value, units, 64ULL << 30, out) ? NULL : "a size up to 64G, such as 16M";
}

static const char *parse_duration(struct span value, option_duration *out) {
  static const struct unit units[] = {
      {"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", 1000000000}, {NULL, 0}};
  uint64_t ns = 0;
  if (!parse_quantity(value, units, 1ULL << 60, &ns) || ns == 0)
    return "a time above 0 in ns, us, ms or s, such as 100ms";
  *out = ns;
  return NULL;
}

static const struct unit no_unit[] = {{"", 1}, {NULL, 0}};

static const char *parse_depth(struct span value, option_depth *out) {
  return parse_quantity(value, no_unit, MAX_CREATION_STACK, out) ? NULL : "a number from 0 to 64";
}

static const char *parse_number(struct span value, option_number *out) {
  return parse_quantity(value, no_unit, UINT64_MAX, out) ? NULL : "a number";
}

static const char *parse_flag(struct span value, option_flag *out) {
  static const char *const words[] = {"0", "1", "false", "true", "no", "yes"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (coinstr_equals(value.start, value.length, words[i])) {
      *out = i % 2;
      return NULL;
    }
  }
  return "0 or 1";
}

static const char *set_option(struct options *options, struct span key, struct span value) {
#define SET_OPTION(type, name, default_value)                                                      \
  if (coinstr_equals(key.start, key.length, #name))                                                \
    return parse_##type(value, &options->name);
  COINSTR_OPTIONS(SET_OPTION)
#define LIST_OPTION(type, name, default_value) " " #name
  return "one of the keys" COINSTR_OPTIONS(LIST_OPTION);
}

static bool is_separator(char c) {
  return c == ' ' || c == ',' || c == ':' || c == '\t' || c == '\n' || c == '\r';
}

// As in ASAN_OPTIONS, a quoted value may hold separators. Returns false if the quote never ends.
static bool take_value(const char **cursor, struct span *value) {
  const char *at = *cursor;
  char quote = *at == '"' || *at == '\'' ? *at++ : '\0';
  value->start = at;
  while (*at && (quote ? *at != quote : !is_separator(*at)))
    at++;
  value->length = (size_t)(at - value->start);
  *cursor = at + (quote && *at);
  return !quote || *at;
}

static const char *apply_pair(struct options *options, const char **cursor) {
  struct span key = {*cursor, 0};
  while (**cursor && **cursor != '=' && !is_separator(**cursor))
    ++*cursor;
  key.length = (size_t)(*cursor - key.start);
  if (**cursor != '=')
    return "key=value";
  ++*cursor;
  struct span value;
  return take_value(cursor, &value) ? set_option(options, key, value) : "a closing quote";
}

static void apply_pairs(struct options *options, const char *cursor) {
  while (*cursor) {
    if (is_separator(*cursor)) {
      cursor++;
      continue;
    }
    const char *start = cursor;
    const char *expected = apply_pair(options, &cursor);
    if (!expected)
      continue;
    char buffer[128];
    struct text pair = TEXT_IN(buffer);
    coinstr_append_bytes(&pair, start, (size_t)(cursor - start));
    WARN("ignoring '", buffer, "' in COINSTR_OPTIONS: expected ", expected);
  }
}

void coinstr_parse_options(struct options *options, const char *text) {
#define DEFAULT_PAIR(type, name, default_value) #name "=" default_value " "
  apply_pairs(options, COINSTR_OPTIONS(DEFAULT_PAIR));
  if (text)
    apply_pairs(options, text);
}
