#include "reader/names.h"

#include "support/text.h"

#include <string.h>

// Template arguments stay if they are this short and hold no template themselves.
enum { SHORT_ARGUMENTS = 16 };

// Just past the bracket that closes the one at `text`, or the end.
static const char *skip_brackets(const char *text) {
  unsigned round = 0, angle = 0;
  do {
    if (strchr("([{", *text))
      round++;
    else if (strchr(")]}", *text))
      round -= round > 0;
    else if (round == 0 && *text == '<')
      angle++;
    else if (round == 0 && *text == '>' && text[-1] != '-')
      angle -= angle > 0;
    text++;
  } while (*text && round + angle > 0);
  return text;
}

static const char *skip_any(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (g_str_has_prefix(text, *prefixes))
      text += strlen(*prefixes);
  return text;
}

static const char *skip_operator_symbol(const char *text) {
  static const char *const symbols[] = {"()",  "[]", "<=>", "<<=", "<<",  "<=", "<",
                                        ">>=", ">>", ">=",  ">",   "->*", "->"};
  for (unsigned i = 0; i < G_N_ELEMENTS(symbols); i++)
    if (g_str_has_prefix(text, symbols[i]))
      return text + strlen(symbols[i]);
  return text;
}

// Copies or drops one piece of a name, and gives the rest.
static const char *shorten_piece(GString *out, const char *text) {
  static const char *const noise[] = {
      "(anonymous namespace)::", "__1::", "__cxx11::", "__n4861::", NULL};
  static const char *const qualifiers[] = {" const", " volatile", " &&", " &", NULL};
  const char *end = skip_any(text, noise);
  if (end != text)
    return end;
  if (g_str_has_prefix(text, " requires "))
    return text + strlen(text);
  if (g_str_has_prefix(text, "operator")) {
    end = skip_operator_symbol(text + strlen("operator"));
  } else if (*text == '(' && out->len > 0 && out->str[out->len - 1] != ':') {
    return skip_any(skip_brackets(text), qualifiers);
  } else if (g_str_has_prefix(text, "[abi:")) {
    return skip_brackets(text);
  } else if (*text == '<') {
    end = skip_brackets(text);
    if (end - text > SHORT_ARGUMENTS + 2 || memchr(text + 1, '<', (size_t)(end - text - 1))) {
      g_string_append(out, "<…>");
      return end;
    }
  } else {
    end = text + 1;
  }
  g_string_append_len(out, text, end - text);
  return end;
}

// Asio runs every operation in a coroutine of one name, async_result<…>::initiate<OPERATION, …>.
// Gives OPERATION, or NULL for any other name. Use g_free.
static char *asio_operation(const char *name) {
  static const char *const boost[] = {"boost::", NULL};
  name = skip_any(name, boost);
  if (!g_str_has_prefix(name, "asio::async_result<"))
    return NULL;
  name = skip_brackets(strchr(name, '<'));
  if (!g_str_has_prefix(name, "::initiate<"))
    return NULL;
  const char *start = strchr(name, '<') + 1, *end = start;
  while (*end && !strchr(",>", *end))
    end = strchr("<([{", *end) ? skip_brackets(end) : end + 1;
  return g_strndup(start, (size_t)(end - start));
}

const char *short_name(const char *name) {
  static GRegex *lambda;
  if (!lambda)
    lambda = g_regex_new("(\\$_\\d+|'lambda\\d*'(<[^<>]*>)?)(::operator\\(\\)(<[^<>]*>)?)?",
                         G_REGEX_RAW, 0, NULL);
  g_autofree char *operation = asio_operation(name);
  name = operation ? operation : name;
  g_autoptr(GString) out = g_string_new("");
  while (*name)
    name = shorten_piece(out, name);
  g_autofree char *text = g_regex_replace_literal(lambda, out->str, -1, 0, "{lambda}", 0, NULL);
  return text_intern(text ? text : out->str);
}

// The part of a library's path below its root, or NULL for the user's own file.
static const char *below_library_root(const char *file) {
  static const char *const roots[] = {
      "/usr/include/",    "/usr/local/include/", "/include/c++/",
      "/lib/clang/",      "/nix/store/",         "/_deps/",
      "/third_party/",    "/third-party/",       "/3rdparty/",
      "/vendor/",         "/subprojects/",       "/vcpkg_installed/",
      "/.conan/",         "/.conan2/",           "/site-packages/",
      "/include/boost/",  "/include/asio/",      "/include/folly/",
      "/include/cppcoro/"};
  for (unsigned i = 0; i < G_N_ELEMENTS(roots); i++) {
    const char *root = roots[i], *below = strstr(file, root);
    if (below)
      below += strlen(root);
    else if (g_str_has_prefix(file, root + 1))
      below = file + strlen(root + 1);
    else
      continue;
    const char *include = g_strrstr(file, "/include/");
    return include ? include + strlen("/include/") : below;
  }
  return NULL;
}

const char *short_path(const char *path) {
  const char *below = below_library_root(path), *slash = strrchr(path, '/');
  return text_intern(below ? below : slash ? slash + 1 : path);
}

const char *site_location(const struct site *site) {
  g_autofree char *text = NULL;
  if (site->line)
    text = g_strdup_printf("%s:%u", short_path(site->file), site->line);
  else if (site->kind == COINSTR_SITE_INITIAL || site->kind == COINSTR_SITE_FINAL)
    return site_kind_name(site->kind);
  else if (site->kind > COINSTR_SITE_ENTRY)
    text = g_strdup_printf("%s #%u", site_kind_name(site->kind), site->ordinal);
  return text_intern(text ? text : "");
}

const char *site_kind_name(enum coinstr_site_kind kind) {
  static const char *const names[] = {"unknown", "entry", "initial", "await",
                                      "yield",   "final", "switch",  "call"};
  return names[kind < G_N_ELEMENTS(names) ? kind : 0];
}

// A library's namespace counts even with a path, since it may be checked out anywhere.
bool is_user_code(const char *function, const char *file) {
  static const char *const libraries[] = {
      "std::",    "__gnu_cxx::",    "boost::",      "asio::",    "folly::",        "cppcoro::",
      "QCoro::",  "seastar::",      "unifex::",     "stdexec::", "concurrencpp::", "async_simple::",
      "drogon::", "coro::detail::", "coro::when_a", NULL};
  return skip_any(function, libraries) == function && !below_library_root(file);
}

bool site_matches(const struct site *site, const char *text) {
  if (!text || strstr(site->function, text) || strstr(site->awaiter, text) ||
      strstr(site->file, text))
    return true;
  g_autofree char *location = g_strdup_printf("%s:%u", site->file, site->line);
  return (strchr(text, ':') && g_str_has_suffix(location, text)) ||
         strstr(short_name(site->function), text);
}
