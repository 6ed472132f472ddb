// Finds and reads the trace of a running process, without stopping or signalling it.
#include "reader/internal.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

// A shared, writable mapping of the start of a file.
struct region {
  uint64_t address;
  uint64_t inode;
  char *path;
};

static void clear_region(void *region) {
  g_free(((struct region *)region)->path);
}

// Gives the number of all mappings, or -1 with errno set.
static int read_regions(const char *folder, GArray *regions) {
  g_autofree char *path = g_strconcat(folder, "/maps", NULL);
  FILE *maps = fopen(path, "re");
  if (!maps)
    return -1;
  g_autofree char *line = NULL;
  int count = 0;
  for (size_t size = 0; getline(&line, &size, maps) > 0; count++) {
    if (!strstr(line, " rw-s 00000000 "))
      continue;
    g_auto(GStrv) fields = g_strsplit(g_strchomp(line), " ", 6);
    if (g_strv_length(fields) < 6)
      continue;
    struct region region = {g_ascii_strtoull(fields[0], NULL, 16),
                            g_ascii_strtoull(fields[4], NULL, 10), g_strdup(g_strchug(fields[5]))};
    g_array_append_val(regions, region);
  }
  fclose(maps);
  return count;
}

// Once the main thread has ended, only the folders of the others show the process's memory.
static char *find_folder(int pid, GArray *regions, int *count) {
  char *folder = g_strdup_printf("/proc/%d", pid);
  if ((*count = read_regions(folder, regions)) != 0)
    return folder;
  g_autofree char *tasks_path = g_strconcat(folder, "/task", NULL);
  g_autoptr(GDir) tasks = g_dir_open(tasks_path, 0, NULL);
  for (const char *tid; tasks && *count == 0 && (tid = g_dir_read_name(tasks));) {
    g_free(folder);
    folder = g_build_filename(tasks_path, tid, NULL);
    *count = read_regions(folder, regions);
  }
  return folder;
}

static GArray *new_regions(void) {
  GArray *regions = g_array_new(false, false, sizeof(struct region));
  g_array_set_clear_func(regions, clear_region);
  return regions;
}

bool process_maps_file(int pid, uint64_t address, ino_t inode) {
  g_autoptr(GArray) regions = new_regions();
  int count;
  g_free(find_folder(pid, regions, &count));
  for (unsigned i = 0; i < regions->len; i++) {
    const struct region *region = &g_array_index(regions, struct region, i);
    if (region->address == address && region->inode == inode)
      return true;
  }
  return false;
}

static bool is_header_of(const struct coinstr_trace_header *header, const struct region *region) {
  return memcmp(header->magic, COINSTR_TRACE_MAGIC, sizeof header->magic) == 0 &&
         (header->version > COINSTR_TRACE_VERSION || header->address == region->address);
}

// Looks before it opens, since opening a device can have effects.
static int open_if_trace(const char *path, const struct region *region, bool *refused) {
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino != region->inode)
    return -1;
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0) {
    *refused |= errno == EACCES;
    return -1;
  }
  struct coinstr_trace_header header;
  if (pread(fd, &header, sizeof header, 0) == sizeof header && is_header_of(&header, region))
    return fd;
  close(fd);
  return -1;
}

// By its path as the process sees it, or, if it has none now, by the process's own descriptor.
static int open_region(const char *folder, const struct region *region, bool *refused) {
  g_autofree char *path = g_strconcat(folder, "/root", region->path, NULL);
  int fd = open_if_trace(path, region, refused);
  if (fd >= 0 || (fd = open_if_trace(region->path, region, refused)) >= 0 ||
      g_str_has_prefix(region->path, "/dev/zero "))
    return fd;
  g_autofree char *descriptors_path = g_strconcat(folder, "/fd", NULL);
  g_autoptr(GDir) descriptors = g_dir_open(descriptors_path, 0, NULL);
  for (const char *name; descriptors && fd < 0 && (name = g_dir_read_name(descriptors));) {
    g_autofree char *link = g_build_filename(descriptors_path, name, NULL);
    fd = open_if_trace(link, region, refused);
  }
  return fd;
}

static bool holds_trace_in_memory(int pid, const struct region *region, bool *refused) {
  struct coinstr_trace_header header;
  if (!g_str_has_suffix(region->path, " (deleted)"))
    return false;
  if (process_read(pid, region->address, &header, sizeof header))
    return is_header_of(&header, region);
  *refused |= errno == EPERM;
  return false;
}

// The runtime marks a process as soon as it is loaded.
static bool has_runtime(const char *folder) {
  g_autofree char *path = g_strconcat(folder, "/maps", NULL);
  g_autofree char *maps = NULL;
  return g_file_get_contents(path, &maps, NULL, NULL) && strstr(maps, "/memfd:coinstr-run.");
}

static void explain_failure(int pid, const char *folder, bool is_gone, bool refused,
                            GError **error) {
  if (refused)
    set_error(error, "process %d may not be read (permission denied): run as its user or as root",
              pid);
  else if (is_gone)
    set_error(error,
              "no such process or file: %d. If the process has ended, give its trace file, by "
              "default coinstr.%d.trace",
              pid, pid);
  else if (has_runtime(folder))
    set_error(error, "process %d is instrumented, but has run no coroutine yet", pid);
  else
    set_error(
        error,
        "process %d is not instrumented: it was built without coinstr, or runs with enabled=0",
        pid);
}

struct trace *trace_open_process(int pid, GError **error) {
  g_autoptr(GArray) regions = new_regions();
  int count;
  g_autofree char *folder = find_folder(pid, regions, &count);
  bool refused = count < 0 && (errno == EACCES || errno == EPERM);
  g_autofree char *name = g_strdup_printf("process %d", pid);
  for (unsigned i = 0; i < regions->len; i++) {
    const struct region *region = &g_array_index(regions, struct region, i);
    int fd = open_region(folder, region, &refused);
    if (fd >= 0 || holds_trace_in_memory(pid, region, &refused))
      return trace_new(name, fd, pid, region->address, error);
  }
  explain_failure(pid, folder, count <= 0, refused, error);
  return NULL;
}

bool process_read(int pid, uint64_t address, void *copy, size_t size) {
  struct iovec local = {copy, size}, remote = {(void *)address, size};
  errno = EFAULT;
  return process_vm_readv(pid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}
