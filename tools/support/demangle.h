// Names of C++ symbols.
#ifndef COINSTR_SUPPORT_DEMANGLE_H
#define COINSTR_SUPPORT_DEMANGLE_H

// Begins with the qualified name, and leaves out the suffix of a coroutine's part (.resume) or of a
// symbol's version. A C name stays as it is. NULL on failure. Use g_free.
char *demangle_symbol(const char *symbol);

#endif
