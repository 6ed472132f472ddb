#include "support/demangle.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

// From the C++ ABI.
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

// A template's name opens with its return type, which may be a library's though the function is
// not.
static const char *skip_return_type(const char *text) {
  const char *name = text;
  unsigned depth = 0;
  for (const char *at = text; *at; at++) {
    if (depth == 0 &&
        (g_str_has_prefix(at, "operator") || (*at == '(' && at > name && at[-1] != ':')))
      break;
    depth += (strchr("<({", *at) != NULL) - (depth > 0 && strchr(">)}", *at) != NULL);
    if (*at == ' ' && depth == 0)
      name = at + 1;
  }
  return name;
}

char *demangle_symbol(const char *symbol) {
  g_autofree char *stem = g_strndup(symbol, strcspn(symbol, ".@"));
  if (!g_str_has_prefix(stem, "_Z"))
    return g_steal_pointer(&stem);
  int status;
  char *text = __cxa_demangle(stem, NULL, NULL, &status);
  char *name = text ? g_strdup(skip_return_type(text)) : NULL;
  free(text);
  return name;
}
