#include "text.h"

#include "system.h"

#include <signal.h>
#include <time.h>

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

void coinstr_copy(void *to, const void *from, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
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

// Standard error may be a closed pipe or a file at its size limit. The signal that either raises
// is ours, not the program's, so it is blocked and taken back.
static void write_without_signals(const char *bytes, size_t length) {
  uint64_t ours = 1ULL << (SIGPIPE - 1) | 1ULL << (SIGXFSZ - 1);
  uint64_t blocked = 0;
  uint64_t pending = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &ours, &blocked, sizeof ours);
  syscall(SYS_rt_sigpending, &pending, sizeof pending);
  ours &= ~pending;
  if (syscall(SYS_write, STDERR_FILENO, bytes, length) < 0)
    syscall(SYS_rt_sigtimedwait, &ours, NULL, &(struct timespec){0}, sizeof ours);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked);
}

void coinstr_warn(const char *const *strings) {
  char buffer[512];
  struct text line = coinstr_text(buffer, sizeof buffer - 1);
  coinstr_append(&line, "coinstr: ");
  for (; *strings; strings++)
    coinstr_append(&line, *strings);
  for (size_t i = 0; i < line.length; i++)
    if ((unsigned char)buffer[i] < ' ' || buffer[i] == '\x7f')
      buffer[i] = '?';
  buffer[line.length] = '\n';
  write_without_signals(buffer, line.length + 1);
}
