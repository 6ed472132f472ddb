#include "support/names.h"

#include "support/ir.h"

#include <string.h>

// A lambda or local class in a function template is printed after that function's return type,
// which ends at the last space before its parameters that is outside all brackets.
static const char *skip_return_type(const char *name) {
  const char *start = name;
  int depth = 0;
  for (const char *at = name; *at; at++) {
    bool begins_word = at == name || at[-1] == ' ' || at[-1] == ':';
    if (depth == 0 && begins_word && ir_starts_with(at, "operator"))
      break;
    if (depth == 0 && *at == '(' && !begins_word && !ir_starts_with(start, "decltype("))
      break;
    if (*at == '<' || *at == '(')
      depth++;
    else if (*at == '>' || *at == ')')
      depth--;
    else if (depth == 0 && *at == ' ')
      start = at + 1;
  }
  return start;
}

char *readable_name(const char *symbol, enum coinstr_name_part part) {
  char *name = coinstr_demangle(symbol, part);
  if (ir_starts_with(symbol, "_ZZ")) {
    const char *start = skip_return_type(name);
    memmove(name, start, strlen(start) + 1);
  }
  return name;
}
