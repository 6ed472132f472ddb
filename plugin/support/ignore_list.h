// The sanitizer-style list of functions and files to leave out.
#ifndef COINSTR_IGNORE_LIST_H
#define COINSTR_IGNORE_LIST_H

#include <llvm-c/Core.h>
#include <stdbool.h>

LLVM_C_EXTERN_C_BEGIN

struct coinstr_ignore_list;

// Reads the file that COINSTR_IGNORELIST names. Gives NULL if it names none, or after reporting a
// compile error.
struct coinstr_ignore_list *coinstr_ignore_list_load(LLVMContextRef context);

// Gives NULL and a message from malloc for a malformed list.
struct coinstr_ignore_list *coinstr_ignore_list_parse(const char *text, size_t size, char **error);

// `prefix` is "fun" or "src".
bool coinstr_ignore_list_has(const struct coinstr_ignore_list *list, const char *prefix,
                             const char *name);

void coinstr_ignore_list_free(struct coinstr_ignore_list *list);

LLVM_C_EXTERN_C_END

#endif
