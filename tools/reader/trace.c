// Opens a trace, and follows its process's status and time.
#include "abi/trace_clock.h"
#include "reader/binaries.h"
#include "reader/internal.h"
#include "support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATIENCE_US = 2000000, MAX_WATCHER_DATA_BYTES = 64 << 20 };

static bool check_header(const char *name, const struct coinstr_trace_header *header, size_t size,
                         GError **error) {
  if (memcmp(header->magic, "\x1f\x8b", 2) == 0)
    return set_error(error, "%s is compressed: unpack it first", name);
  if (memcmp(header->magic, COINSTR_TRACE_MAGIC, sizeof header->magic) != 0)
    return set_error(error, "%s is not a coinstr trace", name);
  if (header->version > COINSTR_TRACE_VERSION)
    return set_error(error,
                     "%s has trace format version %u, newer than the %d that this coinstr reads: "
                     "upgrade coinstr",
                     name, header->version, COINSTR_TRACE_VERSION);
  if (size < sizeof *header)
    return set_error(error, "%s is truncated: it ends inside the trace's header", name);
  if (header->version == 0)
    return set_error(error, "%s holds no trace yet: its header was never finished", name);
  return true;
}

static void make_valid_in_place(char *text, size_t size) {
  text[size - 1] = '\0';
  for (const char *bad; !g_utf8_validate(text, -1, &bad);)
    text[bad - text] = '?';
}

static bool map_file(struct trace *trace, GError **error) {
  struct stat status;
  if (fstat(trace->fd, &status) != 0)
    return set_errno_error(error, "cannot read %s", trace->name);
  if (!S_ISREG(status.st_mode))
    return set_error(error, "%s is %s, not a trace file", trace->name,
                     S_ISDIR(status.st_mode) ? "a directory" : "a pipe or a device");
  if (status.st_size == 0)
    return set_error(error, "%s is empty, not a coinstr trace", trace->name);
  trace->inode = status.st_ino;
  // A file that shrank keeps its mapping, in which the missing pages read as zeros.
  if ((size_t)status.st_size > trace->mapping.size &&
      !mapping_open(&trace->mapping, trace->fd, (size_t)status.st_size))
    return set_errno_error(error, "cannot map %s", trace->name);
  return true;
}

static bool read_header(struct trace *trace, GError **error) {
  struct coinstr_trace_header header = {0};
  size_t size = sizeof header;
  if (trace->fd >= 0) {
    if (!map_file(trace, error))
      return false;
    size = MIN(size, trace->mapping.size);
    memcpy(&header, trace->mapping.start, size);
    // What the first copy saw published is complete in a second.
    uint64_t first_chunk = header.first_chunk;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (header.version)
      memcpy(&header, trace->mapping.start, size);
    header.first_chunk = first_chunk;
  } else if (!process_read(trace->pid, trace->address, &header, size)) {
    return set_errno_error(error, "cannot read the memory of %s", trace->name);
  }
  if (!check_header(trace->name, &header, size, error))
    return false;
  make_valid_in_place(header.host, sizeof header.host);
  make_valid_in_place(header.program, sizeof header.program);
  trace->header = header;
  return true;
}

// The runtime locks its file for as long as the process has it mapped.
static bool has_writer(const struct trace *trace) {
  if (trace->fd < 0)
    return true;
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  bool is_locked = fcntl(trace->fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  if (is_locked && !trace->header.end_ns)
    return true;
  // Some file systems have no locks. And a locked trace that has ended is either of a process that
  // unloaded the runtime and goes on, or of one whose child still has the mapping.
  int pid = trace->pid ? trace->pid : is_locked ? (int)trace->header.pid : 0;
  return pid && process_maps_file(pid, trace->header.address, trace->inode);
}

static enum trace_status find_status(const struct coinstr_trace_header *header, bool is_written) {
  if (header->flags & COINSTR_TRACE_SNAPSHOT)
    return TRACE_SNAPSHOT;
  if (is_written)
    return TRACE_RUNNING;
  return header->flags & COINSTR_TRACE_EXITED ? TRACE_EXITED : TRACE_DIED;
}

static uint64_t find_now(const struct trace *trace) {
  const struct coinstr_trace_header *header = &trace->header;
  if (trace->status == TRACE_RUNNING)
    return coinstr_clock_now(&header->clock);
  uint64_t now_ns = MAX(header->end_ns, MAX(header->start_ns, header->recent_ns));
  struct coinstr_thread_state_record state;
  for (uint32_t i = 1; i <= trace_count(trace, COINSTR_POOL_THREAD_STATES); i++)
    if (trace_thread_state(trace, i, &state))
      now_ns = MAX(now_ns, state.now_ns);
  return now_ns;
}

static void find_process(struct trace *trace) {
  int pid = (int)trace->header.pid;
  if (trace->status != TRACE_RUNNING)
    trace->pid = 0;
  else if (!trace->pid && process_maps_file(pid, trace->header.address, trace->inode))
    trace->pid = pid;
}

static bool load(struct trace *trace, GError **error) {
  if (!read_header(trace, error))
    return false;
  bool is_written = has_writer(trace);
  // The process may have exited since the header was read.
  if (!is_written && !read_header(trace, error))
    return false;
  trace->status = find_status(&trace->header, is_written);
  find_process(trace);
  trace->cache->patience_us = trace->status == TRACE_RUNNING ? PATIENCE_US : 0;
  g_clear_pointer(&trace->cache->thread_names, g_hash_table_unref);
  chunks_load(trace);
  trace->now_ns = find_now(trace);
  return true;
}

static void close_file(struct trace *trace) {
  if (trace->fd >= 0)
    close(trace->fd);
  trace->fd = -1;
}

struct trace *trace_new(const char *name, int fd, int pid, uint64_t address, GError **error) {
  g_autoptr(Trace) trace = g_new(struct trace, 1);
  *trace = (struct trace){.name = g_strdup(name), .fd = fd, .pid = pid, .address = address};
  trace->cache = g_new0(struct trace_cache, 1);
  trace->cache->texts = g_string_chunk_new(4096);
  trace->cache->strings = g_hash_table_new(NULL, NULL);
  trace->cache->sites = g_ptr_array_new_with_free_func(g_free);
  if (!load(trace, error))
    return NULL;
  if (trace->status != TRACE_RUNNING)
    close_file(trace);
  return g_steal_pointer(&trace);
}

void trace_refresh(struct trace *trace) {
  if (trace->status != TRACE_RUNNING)
    return;
  if (!load(trace, NULL)) {
    trace->cache->damaged |= trace->fd >= 0;
    trace->status = TRACE_DIED;
    trace->pid = 0;
    // A new mapping may have replaced the one that the chunks point into.
    if (trace->mapping.start)
      chunks_load(trace);
  }
  if (trace->status != TRACE_RUNNING)
    close_file(trace);
}

void trace_close(struct trace *trace) {
  if (!trace)
    return;
  chunks_clear(trace);
  mapping_close(&trace->mapping);
  close_file(trace);
  g_string_chunk_free(trace->cache->texts);
  g_hash_table_unref(trace->cache->strings);
  g_ptr_array_unref(trace->cache->sites);
  g_clear_pointer(&trace->cache->thread_names, g_hash_table_unref);
  binaries_free(trace->cache->binaries);
  g_free(trace->cache);
  g_free(trace->name);
  g_free(trace);
}

struct trace *trace_open_file(const char *path, GError **error) {
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (fd < 0) {
    set_errno_error(error, "cannot open %s", path);
    return NULL;
  }
  return trace_new(path, fd, 0, 0, error);
}

struct trace *trace_open(const char *source, GError **error) {
  guint64 pid;
  if (g_ascii_string_to_unsigned(source, 10, 1, G_MAXINT, &pid, NULL) &&
      !g_file_test(source, G_FILE_TEST_IS_REGULAR))
    return trace_open_process((int)pid, error);
  return trace_open_file(source, error);
}

bool trace_for_each(char **sources, trace_visitor *visit, void *data, GError **error) {
  for (; *sources; sources++) {
    g_autoptr(Trace) trace = trace_open(*sources, error);
    if (!trace || !visit(trace, data, error))
      return false;
  }
  return true;
}

const struct coinstr_trace_header *trace_header(const struct trace *trace) {
  return &trace->header;
}

const char *trace_name(const struct trace *trace) {
  return trace->name;
}

enum trace_status trace_status(const struct trace *trace) {
  return trace->status;
}

int trace_live_pid(const struct trace *trace) {
  return trace->pid;
}

bool trace_same_process(const struct trace *a, const struct trace *b) {
  return a->header.run_id == b->header.run_id && a->header.pid == b->header.pid &&
         a->header.start_realtime_ns == b->header.start_realtime_ns;
}

uint64_t trace_now(struct trace *trace) {
  return trace->now_ns;
}

uint64_t trace_age(struct trace *trace, uint64_t time_ns) {
  return trace->now_ns > time_ns ? trace->now_ns - time_ns : 0;
}

char *trace_watcher_data(const struct trace *trace) {
  uint64_t offset = trace->header.watcher_data_offset, size = trace->header.watcher_data_size;
  if (!size)
    return NULL;
  if (size > MAX_WATCHER_DATA_BYTES || offset > trace->mapping.size ||
      size > trace->mapping.size - offset) {
    trace->cache->damaged = true;
    return NULL;
  }
  return g_strndup((const char *)trace->mapping.start + offset, size);
}
