#include "support/units.h"

#include "support/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct unit {
  const char *name;
  double size;
};

G_GNUC_PRINTF(1, 2) static struct quantity print_quantity(const char *format, ...) {
  struct quantity quantity;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(quantity.text, sizeof quantity.text, format, arguments);
  va_end(arguments);
  return quantity;
}

// Three digits in the first unit that needs no more. The list ends with NULL.
static struct quantity format_scaled(double value, double step, const char *const *names) {
  const char *const *name = names;
  for (; value >= 999.5 && name[1]; name++)
    value /= step;
  int decimals = name == names || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return print_quantity("%.*f %s", decimals, value, *name);
}

struct quantity format_duration(uint64_t ns) {
  uint64_t seconds = ns / 1000000000, minutes = seconds / 60, hours = minutes / 60;
  if (hours >= 48)
    return print_quantity("%" PRIu64 "d %02" PRIu64 "h", hours / 24, hours % 24);
  if (minutes >= 120)
    return print_quantity("%" PRIu64 "h %02" PRIu64 "m", hours, minutes % 60);
  if (seconds >= 120)
    return print_quantity("%" PRIu64 "m %02" PRIu64 "s", minutes, seconds % 60);
  return format_scaled((double)ns, 1000, (const char *[]){"ns", "µs", "ms", "s", NULL});
}

struct quantity format_bytes(uint64_t bytes) {
  return format_scaled((double)bytes, 1024,
                       (const char *[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct quantity format_number(uint64_t number) {
  return print_quantity("%" PRIu64, number);
}

struct quantity format_count(uint64_t count) {
  struct quantity digits = format_number(count), grouped = {0};
  char *out = grouped.text;
  for (size_t length = strlen(digits.text), i = 0; i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0)
      *out++ = ',';
    *out++ = digits.text[i];
  }
  return grouped;
}

static bool parse_scaled(const char *text, const struct unit *units, uint64_t *result) {
  g_autofree char *number = g_strndup(text, strspn(text, "0123456789."));
  char *end;
  double value = g_ascii_strtod(number, &end);
  if (end == number || *end)
    return false;
  const char *suffix = text + strlen(number);
  suffix += *suffix == ' ';
  while (units->name && g_ascii_strcasecmp(units->name, suffix) != 0)
    units++;
  if ((!units->name && (value != 0 || *suffix)) || value * units->size >= 0x1p63)
    return false;
  *result = (uint64_t)llround(value * units->size);
  return true;
}

bool parse_duration(const char *text, uint64_t *ns, GError **error) {
  static const struct unit units[] = {{"ns", 1},     {"us", 1e3},   {"µs", 1e3},
                                      {"ms", 1e6},   {"s", 1e9},    {"m", 6e10},
                                      {"min", 6e10}, {"h", 3.6e12}, {0}};
  return parse_scaled(text, units, ns) ||
         set_error(error, "'%s' is not a duration: write one like 250us, 10ms, 1.5s or 2m", text);
}

bool parse_bytes(const char *text, uint64_t *bytes, GError **error) {
  static const struct unit units[] = {{"", 1},
                                      {"B", 1},
                                      {"K", 0x1p10},
                                      {"KiB", 0x1p10},
                                      {"M", 0x1p20},
                                      {"MiB", 0x1p20},
                                      {"G", 0x1p30},
                                      {"GiB", 0x1p30},
                                      {"T", 0x1p40},
                                      {"TiB", 0x1p40},
                                      {0}};
  return parse_scaled(text, units, bytes) ||
         set_error(error, "'%s' is not a size: write one like 4096, 64K, 16M or 1G", text);
}

bool parse_id(const char *text, uint64_t *id, GError **error) {
  return g_ascii_string_to_unsigned(text + (*text == '#'), 10, 1, G_MAXUINT64, id, NULL) ||
         set_error(error, "--id takes a coroutine's ID, a number from 1 up, not '%s'", text);
}
