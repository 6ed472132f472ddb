#include "support/error.h"

#include "support/text.h"

#include <errno.h>
#include <stdio.h>

#define ERROR_DOMAIN g_quark_from_static_string("coinstr")

bool set_error(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(ERROR_DOMAIN, 0, format, arguments));
  va_end(arguments);
  return false;
}

bool set_errno_error(GError **error, const char *format, ...) {
  const char *cause = g_strerror(errno);
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return set_error(error, "%s: %s", message, cause);
}

void print_notice(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fprintf(stderr, "coinstr: %s\n", text_safe(message));
}
