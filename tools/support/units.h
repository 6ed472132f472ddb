// Readable quantities: printf("%s", format_duration(ns).text).
#ifndef COINSTR_SUPPORT_UNITS_H
#define COINSTR_SUPPORT_UNITS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct quantity {
  char text[32];
};

struct quantity format_duration(uint64_t ns);   // "840 ns", "1.25 ms", "3m 20s"
struct quantity format_bytes(uint64_t bytes);   // "96 B", "1.50 MiB"
struct quantity format_count(uint64_t count);   // "1,234,567"
struct quantity format_number(uint64_t number); // "1234567", for IDs.

// "250us", "1.5s", "2m": a number with ns, us, µs, ms, s, m, min or h. Only 0 needs no unit.
bool parse_duration(const char *text, uint64_t *ns, GError **error);
// "4096", "64K", "1.5G", in powers of 1024.
bool parse_bytes(const char *text, uint64_t *bytes, GError **error);
// The value of --id: "17" or "#17".
bool parse_id(const char *text, uint64_t *id, GError **error);

#endif
