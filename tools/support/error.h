// Errors travel as GError. The command prints one as "coinstr: MESSAGE" and exits with 2.
#ifndef COINSTR_SUPPORT_ERROR_H
#define COINSTR_SUPPORT_ERROR_H

#include <glib.h>
#include <stdbool.h>

enum { EXIT_FINDINGS = 1, EXIT_ERROR = 2 };

// Sets `error` and returns false. A message starts in lower case and has no full stop.
bool set_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
// The same, followed by ": " and what errno says.
bool set_errno_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Prints "coinstr: MESSAGE" as one terminal-safe line on standard error.
void print_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
