#include "watch/run.h"

#include "abi/trace_format.h"
#include "support/error.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct run {
  uint64_t id;
  char *folder; // What was put before a relative output, or "".
  char *glob;
  GPtrArray *paths;
  GHashTable *known;
};

// The last value of `output` among the options, or NULL.
static char *find_output_option(const char *options) {
  g_autoptr(GRegex) pair =
      g_regex_new("([^\\s,:=]+)=(?|\"([^\"]*)\"|'([^']*)'|([^\\s,:]*))", G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  char *output = NULL;
  for (g_regex_match(pair, options, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *key = g_match_info_fetch(match, 1);
    g_autofree char *value = g_match_info_fetch(match, 2);
    if (strcmp(key, "output") == 0 && *value) {
      g_free(output);
      output = g_steal_pointer(&value);
    }
  }
  return output;
}

// Matches NAME.1 and the like too.
static char *make_glob(const char *output) {
  GString *pattern = g_string_new(NULL);
  for (const char *at = output; *at; at++) {
    if (g_str_has_prefix(at, "%p")) {
      g_string_append(pattern, "[0-9]*");
      at++;
    } else {
      g_string_append_printf(pattern, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
    }
  }
  return g_string_free(g_string_append_c(pattern, '*'), false);
}

// The runtime would only warn, and the whole run would be for nothing.
static bool check_output(const char *path, const char *shown, GError **error) {
  g_autofree char *folder = g_path_get_dirname(path);
  if (strchr(path, '"') && strchr(path, '\''))
    return set_error(error, "cannot write %s: COINSTR_OPTIONS cannot hold both kinds of quote",
                     path);
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return set_error(error, "cannot write %s: it is a directory", shown);
  if (!strstr(folder, "%p") && access(folder, W_OK | X_OK) != 0)
    return set_errno_error(error, "cannot write %s", shown);
  return true;
}

struct run *run_prepare(const char *output, GError **error) {
  const char *users = g_getenv("COINSTR_OPTIONS") ? g_getenv("COINSTR_OPTIONS") : "";
  g_autofree char *users_output = find_output_option(users);
  if (!output)
    output = users_output ? users_output : "coinstr.%p.trace";
  g_autoptr(Run) run = g_new0(struct run, 1);
  run->paths = g_ptr_array_new_with_free_func(g_free);
  run->known = g_hash_table_new(g_str_hash, g_str_equal);
  run->id = ((uint64_t)g_random_int() << 32 | g_random_int()) >> 11 | 1;
  // Absolute, since a script may change directory before it starts the program.
  g_autofree char *here = g_get_current_dir();
  run->folder = g_path_is_absolute(output) ? g_strdup("") : g_build_path("/", here, "/", NULL);
  g_autofree char *path = g_strconcat(run->folder, output, NULL);
  if (!check_output(path, output, error))
    return NULL;
  run->glob = make_glob(path);
  char quote = strchr(path, '"') ? '\'' : '"';
  g_autofree char *options = g_strdup_printf("history=1G %s output=%c%s%c run_id=%" PRIu64, users,
                                             quote, path, quote, run->id);
  g_setenv("COINSTR_OPTIONS", options, true);
  return g_steal_pointer(&run);
}

void run_free(struct run *run) {
  g_hash_table_unref(run->known);
  g_ptr_array_unref(run->paths);
  g_free(run->folder);
  g_free(run->glob);
  g_free(run);
}

// When the trace began, or 0 if the file is not a trace of this run.
static uint64_t start_of_trace(const struct run *run, const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return 0;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return 0;
  struct coinstr_trace_header header;
  bool is_ours = read(fd, &header, sizeof header) == sizeof header &&
                 memcmp(header.magic, COINSTR_TRACE_MAGIC, sizeof header.magic) == 0 &&
                 header.version && header.run_id == run->id &&
                 !(header.flags & COINSTR_TRACE_SNAPSHOT);
  close(fd);
  return is_ours ? header.start_realtime_ns : 0;
}

struct find {
  const char *path;
  uint64_t start_ns;
};

static int compare_finds(const void *left, const void *right) {
  const struct find *a = left, *b = right;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void run_find_traces(struct run *run) {
  glob_t matches = {0};
  glob(run->glob, GLOB_NOSORT, NULL, &matches);
  g_autoptr(GArray) finds = g_array_new(false, false, sizeof(struct find));
  for (size_t i = 0; i < matches.gl_pathc; i++) {
    struct find find = {matches.gl_pathv[i], 0};
    if (!g_hash_table_contains(run->known, find.path) &&
        (find.start_ns = start_of_trace(run, find.path)))
      g_array_append_val(finds, find);
  }
  g_array_sort(finds, compare_finds);
  for (unsigned i = 0; i < finds->len; i++) {
    char *path = g_strdup(g_array_index(finds, struct find, i).path);
    g_ptr_array_add(run->paths, path);
    g_hash_table_add(run->known, path);
  }
  globfree(&matches);
}

const GPtrArray *run_traces(const struct run *run) {
  return run->paths;
}

const char *run_show_path(const struct run *run, const char *path) {
  return g_str_has_prefix(path, run->folder) ? path + strlen(run->folder) : path;
}
