// How functions and places are named for people. Results are interned: never free them. They may
// hold control characters, as the names do.
#ifndef COINSTR_READER_NAMES_H
#define COINSTR_READER_NAMES_H

#include "reader/records.h"

// A function or type without parameters, long template arguments or inline namespaces:
// "ns::Pool<…>::run" for "ns::Pool<std::vector<int, std::allocator<int>>>::run(int) const".
const char *short_name(const char *name);

// A file's base name; for a library's header, its path below the include folder.
const char *short_path(const char *path);

// "server.cpp:42"; without debug info, "await #2", or "" for a function.
const char *site_location(const struct site *site);

// "await", "initial" and so on.
const char *site_kind_name(enum coinstr_site_kind kind);

// Whether this is the user's own code and not a library's: by path and by namespace. `file` may
// be "".
bool is_user_code(const char *function, const char *file);

static inline bool site_is_user_code(const struct site *site) {
  return is_user_code(site->function, site->file);
}

// Whether the function, file, "file:line" or awaiter contains `text`. NULL matches all.
bool site_matches(const struct site *site, const char *text);

#endif
