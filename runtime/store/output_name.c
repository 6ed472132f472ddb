#include "store/output_name.h"

#include "base/shared.h"
#include "base/text.h"
#include "base/warn.h"
#include "store/run.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

enum { MAX_SUFFIX = 1000000 };

static void expand_pattern(struct text *path) {
  const char *pattern = coinstr_shared->options.output;
  if (*pattern != '/' && *coinstr_shared->directory == '/') {
    coinstr_append(path, coinstr_shared->directory);
    coinstr_append(path, coinstr_shared->directory[1] ? "/" : "");
  }
  for (; *pattern; pattern++) {
    if (pattern[0] == '%' && pattern[1] == 'p') {
      coinstr_append_number(path, (uint64_t)syscall(SYS_getpid));
      pattern++;
    } else {
      coinstr_append_bytes(path, pattern, 1);
    }
  }
}

// All zeros for anything but a regular file of our own.
static struct file_identity identify_own_file(const char *path) {
  struct stat status;
  if (syscall(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
      !S_ISREG(status.st_mode) || status.st_uid != (uid_t)syscall(SYS_geteuid))
    return (struct file_identity){0};
  return (struct file_identity){status.st_dev, status.st_ino};
}

static bool holds_stale_trace(long file) {
  static struct coinstr_trace_header header;
  return syscall(SYS_pread64, file, &header, sizeof header, 0L) == sizeof header &&
         coinstr_equals(header.magic, sizeof header.magic - 1, COINSTR_TRACE_MAGIC) &&
         header.version <= COINSTR_TRACE_VERSION && (header.flags & COINSTR_TRACE_EXITED) &&
         !(header.flags & COINSTR_TRACE_SNAPSHOT) && !header.end_signal &&
         coinstr_is_of_earlier_run(&header);
}

// Unlinked, never truncated: a reader may have it mapped. The lock fails for a live trace, and
// keeps two processes from both removing the old file, the second taking the first's new one.
static bool remove_if_stale(const char *path) {
  if (!identify_own_file(path).inode)
    return false;
  long file = syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0)
    return false;
  bool removed = syscall(SYS_fcntl, file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 &&
                 holds_stale_trace(file) && coinstr_is_open_as(file, identify_own_file(path)) &&
                 syscall(SYS_unlinkat, AT_FDCWD, path, 0) == 0;
  syscall(SYS_close, file);
  return removed;
}

// O_EXCL never follows a symbolic link.
static long create(const char *path) {
  return syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static long create_or_replace(const char *path) {
  long file = create(path);
  if (file >= 0 || errno != EEXIST)
    return file;
  if (remove_if_stale(path))
    return create(path);
  errno = EEXIST;
  return -1;
}

long coinstr_create_output(char path[PATH_MAX]) {
  struct text wanted = coinstr_text(path, PATH_MAX);
  expand_pattern(&wanted);
  // Such as /dev/null, beside which no file belongs.
  struct stat status;
  if (syscall(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
      S_ISCHR(status.st_mode)) {
    errno = ENOTSUP;
    return -1;
  }
  for (uint64_t suffix = 0; suffix <= MAX_SUFFIX; suffix++) {
    struct text name = wanted;
    if (suffix) {
      coinstr_append(&name, ".");
      coinstr_append_number(&name, suffix);
    }
    errno = ENAMETOOLONG;
    long descriptor = name.overflowed ? -1 : create_or_replace(path);
    if (descriptor >= 0 && suffix)
      WARN("the output name is taken by a file that must be kept; writing ", path);
    if (descriptor >= 0 || errno != EEXIST)
      return descriptor;
  }
  return -1;
}
