#include "base/warn.h"

#include "base/shared.h"
#include "base/text.h"

#include <signal.h>
#include <time.h>

// Standard error may be a closed pipe or a file at its size limit. The signal that either raises
// is ours, not the program's, so it is blocked and taken back.
static void write_without_signals(const char *bytes, size_t length) {
  uint64_t ours = SIGNAL_BIT(SIGPIPE) | SIGNAL_BIT(SIGXFSZ);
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
  // A program that has closed standard error may now have its own data on that descriptor.
  if (!coinstr_is_open_as(STDERR_FILENO, coinstr_shared->standard_error))
    return;
  char buffer[1024];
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
