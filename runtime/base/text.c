#include "base/text.h"

struct text coinstr_text(char *buffer, size_t capacity) {
  buffer[0] = '\0';
  return (struct text){.start = buffer, .capacity = capacity};
}

void coinstr_append_bytes(struct text *text, const char *bytes, size_t length) {
  size_t room = text->capacity - 1 - text->length;
  if (length > room) {
    length = room;
    text->overflowed = true;
  }
  coinstr_copy(text->start + text->length, bytes, length);
  text->length += length;
  text->start[text->length] = '\0';
}

void coinstr_append(struct text *text, const char *string) {
  coinstr_append_bytes(text, string, coinstr_length(string, SIZE_MAX));
}

void coinstr_append_number(struct text *text, uint64_t number) {
  char digits[20];
  size_t first = sizeof digits;
  do
    digits[--first] = (char)('0' + number % 10);
  while (number /= 10);
  coinstr_append_bytes(text, digits + first, sizeof digits - first);
}

// The volatile accesses keep the compiler from turning these loops back into libc calls.
size_t coinstr_length(const char *string, size_t limit) {
  size_t length = 0;
  while (length < limit && ((const volatile char *)string)[length])
    length++;
  return length;
}

void coinstr_zero(void *memory, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    ((volatile char *)memory)[i] = 0;
}

void coinstr_copy(void *to, const void *from, size_t bytes) {
  typedef uint64_t __attribute__((aligned(1), may_alias)) word;
  size_t i = 0;
  for (; i + sizeof(word) <= bytes; i += sizeof(word))
    *(volatile word *)((char *)to + i) = *(const word *)((const char *)from + i);
  for (; i < bytes; i++)
    ((volatile char *)to)[i] = ((const char *)from)[i];
}

bool coinstr_equals(const char *bytes, size_t length, const char *string) {
  size_t same = 0;
  while (same < length && string[same] && string[same] == bytes[same])
    same++;
  return same == length && !string[same];
}

uint64_t coinstr_parse_number(const char **cursor) {
  uint64_t number = 0;
  for (; **cursor >= '0' && **cursor <= '9'; ++*cursor)
    if (__builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, **cursor - '0', &number))
      number = UINT64_MAX;
  return number;
}
