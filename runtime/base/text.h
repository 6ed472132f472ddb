// Strings without <string.h> or <stdio.h>. Sanitizers check the memory given to those, and would
// report ours, which they never saw being written.
#ifndef COINSTR_TEXT_H
#define COINSTR_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A string being built in a buffer. What does not fit is dropped.
struct text {
  char *start;
  size_t capacity;
  size_t length;
  bool overflowed;
};

#define TEXT_IN(buffer) coinstr_text(buffer, sizeof(buffer))

struct text coinstr_text(char *buffer, size_t capacity);
void coinstr_append_bytes(struct text *text, const char *bytes, size_t length);
void coinstr_append(struct text *text, const char *string);
void coinstr_append_number(struct text *text, uint64_t number);

size_t coinstr_length(const char *string, size_t limit);
void coinstr_zero(void *memory, size_t bytes);
void coinstr_copy(void *to, const void *from, size_t bytes);
bool coinstr_equals(const char *bytes, size_t length, const char *string);

// Reads decimal digits and moves past them. Saturates at UINT64_MAX.
uint64_t coinstr_parse_number(const char **cursor);

#endif
