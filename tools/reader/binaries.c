#include "reader/binaries.h"

#include "support/text.h"

#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A path comes from the trace, and opening a device or a pipe can have effects.
static int open_regular_file(const char *path) {
  struct stat status;
  bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
  return is_file ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY) : -1;
}

static void add_binary(struct binaries *binaries, const struct coinstr_module_record *record,
                       const char *path) {
  struct binary *binary = g_new0(struct binary, 1);
  g_autofree char *name = g_utf8_make_valid(path, -1);
  *binary =
      (struct binary){.record = *record, .path = text_intern(path), .name = text_intern(name)};
  g_ptr_array_add(binaries->all, binary);
}

static void read_new_records(struct binaries *binaries) {
  struct coinstr_module_record record;
  while (binaries->records_read < trace_count(binaries->trace, COINSTR_POOL_MODULES))
    if (trace_copy(binaries->trace, COINSTR_POOL_MODULES, ++binaries->records_read, &record))
      add_binary(binaries, &record, trace_string(binaries->trace, record.path));
}

struct binary *binary_known_at(const struct binaries *binaries, uint64_t address) {
  for (unsigned i = binaries->all->len; i-- > 0;) {
    struct binary *binary = binaries->all->pdata[i];
    if (binary_holds(binary, address))
      return binary;
  }
  return NULL;
}

// The trace records only the binaries that create coroutines. The others are taken to be linked at
// 0, as shared objects are; libdw ignores the bias of an executable that is not.
void binaries_add_from_process(struct binaries *binaries) {
  read_new_records(binaries);
  g_autofree char *path = g_strdup_printf("/proc/%d/maps", trace_live_pid(binaries->trace));
  g_autofree char *maps = NULL;
  if (!trace_live_pid(binaries->trace) || !g_file_get_contents(path, &maps, NULL, NULL))
    return;
  binaries->has_read_process = true;
  g_auto(GStrv) lines = g_strsplit(maps, "\n", 0);
  uint64_t base = 0, last_inode = 0;
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) fields = strchr(*line, '/') ? g_strsplit(*line, " ", 6) : NULL;
    if (!fields || g_strv_length(fields) < 6)
      continue;
    char *dash;
    struct coinstr_module_record record = {.start_address = g_ascii_strtoull(*line, &dash, 16)};
    record.end_address = g_ascii_strtoull(dash + 1, NULL, 16);
    uint64_t inode = g_ascii_strtoull(fields[4], NULL, 10);
    record.bias = base = inode == last_inode ? base : record.start_address;
    last_inode = inode;
    if (strchr(fields[1], 'x') && !binary_known_at(binaries, record.start_address))
      add_binary(binaries, &record, g_strchug(fields[5]));
  }
}

// Separate debug info is looked for by build ID and by debug link. libdw's own search would go on
// to ask the servers in $DEBUGINFOD_URLS.
static int find_debug_info(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word crc, char **found) {
  g_unsetenv("DEBUGINFOD_URLS");
  return dwfl_standard_find_debuginfo(module, user, name, base, file, link, crc, found);
}

static bool has_recorded_build_id(const struct binary *binary, const struct stat *status,
                                  uint64_t started_ns) {
  const unsigned char *id;
  GElf_Addr address;
  int size = dwfl_module_build_id(binary->module, &id, &address);
  // Without one, only the file's time can tell. A library may be built by the program itself.
  if (!binary->record.build_id_size)
    return !binary->record.path ||
           (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec <=
               started_ns + binary->record.seen_ns;
  return size == (int)binary->record.build_id_size &&
         (size_t)size <= sizeof binary->record.build_id &&
         memcmp(id, binary->record.build_id, (size_t)size) == 0;
}

static bool try_file(struct binaries *binaries, struct binary *binary, const char *path,
                     bool *has_changed) {
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_info,
                                           .section_address = dwfl_offline_section_address};
  struct stat status;
  int fd = open_regular_file(path);
  if (fd < 0)
    return false;
  bool has_status = fstat(fd, &status) == 0;
  binary->session = dwfl_begin(&callbacks);
  // A session holds one binary, so that those which took each other's place do not clash.
  binary->module =
      dwfl_report_elf(binary->session, binary->path, binary->path, fd, binary->record.bias, true);
  dwfl_report_end(binary->session, NULL, NULL);
  const struct coinstr_trace_header *header = trace_header(binaries->trace);
  if (!binary->module)
    close(fd);
  else if (has_status &&
           has_recorded_build_id(binary, &status, header->start_realtime_ns - header->start_ns))
    return true;
  g_clear_pointer(&binary->session, dwfl_end);
  binary->module = NULL;
  *has_changed = true;
  return false;
}

// A running process may be in a container, and keeps its executable even once that is replaced.
static void open_binary(struct binaries *binaries, struct binary *binary) {
  binary->was_opened = true;
  int pid = trace_live_pid(binaries->trace);
  g_autofree char *in_its_root = g_strdup_printf("/proc/%d/root%s", pid, binary->path);
  g_autofree char *executable = g_strdup_printf("/proc/%d/exe", pid);
  bool has_changed = false, ignored;
  if ((pid && try_file(binaries, binary, in_its_root, &has_changed)) ||
      try_file(binaries, binary, binary->path, &has_changed) ||
      (pid && binary->record.build_id_size && try_file(binaries, binary, executable, &ignored)))
    return;
  g_ptr_array_add(binaries->problems,
                  g_strdup_printf("%s %s, so its addresses are not named", binary->name,
                                  !has_changed ? "cannot be read"
                                  : binary->record.build_id_size
                                      ? "has changed since it ran (its build ID differs)"
                                      : "has changed since it ran"));
}

struct binary *binary_at(struct binaries *binaries, uint64_t address) {
  read_new_records(binaries);
  if (!binary_known_at(binaries, address))
    binaries_add_from_process(binaries);
  struct binary *binary = binary_known_at(binaries, address);
  if (binary && !binary->was_opened)
    open_binary(binaries, binary);
  return binary;
}

static void binary_free(void *data) {
  struct binary *binary = data;
  g_clear_pointer(&binary->units, g_array_unref);
  dwfl_end(binary->session);
  g_free(binary);
}

struct binaries *binaries_new(struct trace *trace) {
  struct binaries *binaries = g_new(struct binaries, 1);
  *binaries = (struct binaries){.trace = trace,
                                .all = g_ptr_array_new_with_free_func(binary_free),
                                .problems = g_ptr_array_new_with_free_func(g_free)};
  return binaries;
}

void binaries_free(struct binaries *binaries) {
  if (!binaries)
    return;
  g_ptr_array_unref(binaries->all);
  g_ptr_array_unref(binaries->problems);
  g_free(binaries);
}

const char *binary_symbol(const struct binary *binary, uint64_t address) {
  GElf_Off offset;
  GElf_Sym entry;
  return binary && binary->module
             ? dwfl_module_addrinfo(binary->module, address, &offset, &entry, NULL, NULL, NULL)
             : NULL;
}
