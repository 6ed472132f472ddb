#include "reader/watcher_data.h"

#include "reader/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int watcher_data_open(const struct trace *trace) {
  if (!trace->inode)
    return -1;
  g_autofree char *reopened = g_strdup_printf("/proc/self/fd/%d", trace->fd);
  int fd = trace->fd >= 0 ? open(reopened, O_RDWR | O_CLOEXEC)
                          : open(trace->name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  struct stat status;
  if (fd < 0 || (fstat(fd, &status) == 0 && status.st_ino == trace->inode))
    return fd;
  close(fd);
  return -1;
}

// The lock also keeps a second watcher out, until the descriptor is closed.
bool watcher_data_can_write(int fd) {
  return fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
}

static bool write_at(int fd, const void *bytes, size_t size, uint64_t offset) {
  errno = ENOSPC; // For a short write.
  return pwrite(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

bool watcher_data_write(int fd, struct watcher_data watcher_data) {
  struct coinstr_trace_header header;
  struct stat status;
  errno = EIO;
  if (pread(fd, &header, sizeof header, 0) != sizeof header || fstat(fd, &status) != 0)
    return false;
  if (watcher_data.json) {
    header.watcher_data_offset = (uint64_t)status.st_size;
    header.watcher_data_size = strlen(watcher_data.json);
    if (!write_at(fd, watcher_data.json, header.watcher_data_size, header.watcher_data_offset))
      return false;
  }
  header.end_ns = header.end_ns ? header.end_ns : watcher_data.end_ns;
  header.end_signal = header.end_signal ? header.end_signal : watcher_data.end_signal;
  return write_at(fd, &header, sizeof header, 0);
}
